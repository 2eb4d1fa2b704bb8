"""Smith-Waterman for one pair at a time, at 32 bits: for pairs too few to fill the lanes.

The subject is cut into as many equal stretches as there are lanes. A gap that runs on from one
stretch into the next is found after each row, and applied as the next row reads it.
"""

from typing import Any

from dendrolab.align.lanes import PENDING
from dendrolab.align.scoring import Encoded, Gaps
from dendrolab.align.vectors import (
    VECTOR_BYTES,
    add,
    inlined,
    load,
    maximum,
    spread,
    store,
    subtract,
    vector_array,
)
from dendrolab.core.arrays import Ints
from dendrolab.parallel import kernel

LANES = VECTOR_BYTES // 4


@kernel
def align_stripes(
    matrix: Ints, gaps: Gaps, encoded: Encoded, queries: Ints, subject: int, scores: Ints
) -> None:
    """Fill the pending scores of `queries` against one subject."""
    codes, starts = encoded
    length = starts[subject + 1] - starts[subject]
    stretch = max(1, -(-length // LANES))
    profile = vector_array(len(matrix) * stretch, matrix)
    for letter in range(len(matrix)):
        for step in range(stretch):
            for lane in range(LANES):
                position = lane * stretch + step
                score = (
                    matrix[letter, codes[starts[subject] + position]] if position < length else 0
                )
                profile[(letter * stretch + step) * LANES + lane] = score
    for row in range(len(queries)):
        if scores[row] == PENDING:
            query = codes[starts[queries[row]] : starts[queries[row] + 1]]
            scores[row] = _sweep(query, profile, stretch, gaps)


@inlined
def _sweep(query: Ints, profile: Ints, stretch: int, gaps: Gaps) -> int:
    state = vector_array(2 * stretch, profile)
    edges = vector_array(4, profile)
    best = zero = spread(0, load(edges, 0))
    first, further = spread(gaps.first, zero), spread(gaps.further, zero)
    for index in range(2 * stretch):
        store(state, index, zero)
    diagonal = entering = zero
    for letter in query:
        across = score = zero
        for step in range(stretch):
            above = maximum(load(state, 2 * step), entering)
            entering = subtract(entering, further)
            down = maximum(subtract(load(state, 2 * step + 1), further), subtract(above, first))
            match = add(diagonal, load(profile, letter * stretch + step))
            best = maximum(best, match)
            # Leaving `across` out of what opens a gap shortens the chain between steps.
            opening = maximum(match, down)
            score = maximum(opening, across)
            across = maximum(subtract(across, further), subtract(opening, first))
            store(state, 2 * step, score)
            store(state, 2 * step + 1, down)
            diagonal = above
        diagonal, entering = _hand_over(score, across, stretch, gaps.further, edges)
    store(edges, 0, best)
    highest = 0
    for lane in range(LANES):
        highest = max(highest, edges[lane])
    return highest


@inlined
def _hand_over(last: Any, leaving: Any, stretch: int, further: int, edges: Ints) -> Any:
    """For each lane, the score just left of its stretch and the gap score that enters it."""
    store(edges, 0, last)
    store(edges, 1, leaving)
    left = entering = 0
    for lane in range(LANES):
        edges[2 * LANES + lane], edges[3 * LANES + lane] = left, entering
        left = max(edges[lane], entering - further * (stretch - 1))
        entering = max(edges[LANES + lane], entering - further * stretch, 0)
    return load(edges, 2), load(edges, 3)
