"""Smith-Waterman with one subject in each lane of a vector, at 8, 16 or 32 bits."""

from typing import Any

import numpy as np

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

PENDING = -1
"""Marks a score that is still to be computed."""

STRIP = 4
"""Columns of the alignment matrix that are kept in registers; `_sweep` spells them out."""

TILE_ROWS = 256
"""Rows whose state stays in the first-level cache while the strips go past."""


@kernel
def align_lanes(
    matrix: Ints,
    limits: tuple[int, int],
    gaps: Gaps | None,
    encoded: Encoded,
    queries: Ints,
    subjects: Ints,
    slots: Ints,
    scores: Ints,
) -> None:
    """Fill the pending `scores[:, slots]`, for at most a vector of slots, at `matrix`'s width.

    `limits` is that width's `score_range`. Scores that saturate stay pending, as do rows with too
    few pending to be worth a vector.
    """
    codes, starts = encoded
    lowest, saturated = limits
    strips, most = _strips_needed(starts, subjects, slots, scores)
    letters = len(matrix)
    profile = _profile(matrix, most * STRIP, encoded, subjects, slots)
    side = vector_array(2 * TILE_ROWS, matrix)
    top = vector_array(2 * STRIP * most, matrix)
    for row in range(len(queries)):
        if strips[row]:
            query = codes[starts[queries[row]] : starts[queries[row] + 1]]
            zero = spread(lowest, load(side, 0))
            store(side, 0, _sweep(query, profile, letters, strips[row], gaps, zero, side, top))
            for lane in range(len(slots)):
                if scores[row, slots[lane]] == PENDING and side[lane] < saturated:
                    scores[row, slots[lane]] = np.int32(side[lane]) - lowest


@inlined
def _strips_needed(starts: Ints, subjects: Ints, slots: Ints, scores: Ints) -> tuple[Ints, int]:
    """How far each query must go along the subjects (0 if pair by pair is faster), and the most."""
    strips = np.empty(len(scores), np.int64)
    most = 0
    for row in range(len(scores)):
        longest = cost_by_pair = 0
        for slot in slots:
            if scores[row, slot] == PENDING:
                length = starts[subjects[slot] + 1] - starts[subjects[slot]]
                longest = max(longest, length)
                cost_by_pair += length * 8 // VECTOR_BYTES + 32
        strips[row] = -(-longest // STRIP) if longest < cost_by_pair else 0
        most = max(most, strips[row])
    return strips, most


@inlined
def _profile(matrix: Ints, columns: int, encoded: Encoded, subjects: Ints, slots: Ints) -> Ints:
    """For each column and query letter, a vector of scores; 0 past a subject's end."""
    codes, starts = encoded
    letters, lanes = len(matrix), VECTOR_BYTES // matrix.itemsize
    profile = vector_array(columns * letters, matrix)
    for column in range(columns):
        first = column // STRIP * STRIP * letters + column % STRIP
        for letter in range(letters):
            store(profile, first + letter * STRIP, spread(0, load(profile, 0)))
        for lane in range(len(slots)):
            position = starts[subjects[slots[lane]]] + column
            if position < starts[subjects[slots[lane]] + 1]:
                code = codes[position]
                for letter in range(letters):
                    # An unsigned index spares numba's check for a negative one.
                    at = np.uint64((first + letter * STRIP) * lanes + lane)
                    profile[at] = matrix[code, letter]
    return profile


@inlined
def _sweep(
    query: Ints,
    profile: Ints,
    letters: int,
    strips: int,
    gaps: Gaps | None,
    zero: Any,
    side: Ints,
    top: Ints,
) -> Any:
    """The best score in each lane.

    As in Gotoh's recurrence, h is a cell's score, e a gap going down and f one going across; m is
    the score of a match. `top` carries (h, e) between row tiles, and `side` (h, f) between strips.
    """
    best = zero
    for index in range(2 * STRIP * strips):
        store(top, index, zero)
    for first_row in range(0, len(query), TILE_ROWS):
        rows = min(TILE_ROWS, len(query) - first_row)
        for index in range(2 * rows):
            store(side, index, zero)
        corner = zero
        for strip in range(strips):
            edge = 2 * STRIP * strip
            diagonal = corner
            h0, e0 = load(top, edge), load(top, edge + 1)
            h1, e1 = load(top, edge + 2), load(top, edge + 3)
            h2, e2 = load(top, edge + 4), load(top, edge + 5)
            h3, e3 = load(top, edge + 6), load(top, edge + 7)
            corner = h3
            for row in range(rows):
                at = (strip * letters + query[np.uint64(first_row + row)]) * STRIP
                m0, m1 = add(diagonal, load(profile, at)), add(h0, load(profile, at + 1))
                m2, m3 = add(h1, load(profile, at + 2)), add(h2, load(profile, at + 3))
                diagonal = load(side, 2 * row)
                f = diagonal if gaps is None else load(side, 2 * row + 1)
                h0, e0, f, best = _cell(m0, e0, f, best, gaps)
                h1, e1, f, best = _cell(m1, e1, f, best, gaps)
                h2, e2, f, best = _cell(m2, e2, f, best, gaps)
                h3, e3, f, best = _cell(m3, e3, f, best, gaps)
                store(side, 2 * row, h3)
                if gaps is not None:
                    store(side, 2 * row + 1, f)
            for offset, vector in enumerate((h0, e0, h1, e1, h2, e2, h3, e3)):
                store(top, edge + offset, vector)
    return best


@inlined
def _cell(match: Any, down: Any, across: Any, best: Any, gaps: Gaps | None) -> Any:
    """Gotoh's step: this cell's score, the gap scores that leave it, and the best so far."""
    score = maximum(maximum(match, down), across)
    if gaps is None:
        # With free gaps scores never fall, so the last cell is the best.
        return score, score, score, score
    opened = subtract(score, spread(gaps.first, score))
    further = spread(gaps.further, score)
    down = maximum(subtract(down, further), opened)
    across = maximum(subtract(across, further), opened)
    return score, down, across, maximum(best, match)
