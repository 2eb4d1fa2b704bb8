"""One query against a few records: the words that they share, and alignments along those words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrolab.align.shortlist import GAP, MATCH, MISMATCH, POINT
from dendrolab.align.vectors import (
    VECTOR_BYTES,
    add,
    load,
    maximum,
    spread,
    store,
    subtract,
    vector_array,
    where_equal,
)
from dendrolab.core.arrays import Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.index import AMBIGUOUS, WORD_COUNT, WORD_LENGTH, Codes, Packed, sequence_at

ANCHOR_WORDS = 8
"""So many in a row are not shared by chance."""

MOST_RECORDS = 32
"""As many as `Comparison.holders` has bits."""

_LANES = VECTOR_BYTES // 4
_MARGIN = 10  # Diagonals on either side of those with anchors.


class Comparison(NamedTuple):
    """For each record: megablast's score, the differences, and the words shared with the query.

    `overlaps` are the shorter of its length and the query's. `holders` has, for each distinct word
    of the query in turn, a bit for each record that holds it.
    """

    scores: Ints
    differences: Ints
    shared: Ints
    lengths: Ints
    overlaps: Ints
    holders: NDArray[np.uint32]


@kernel
def compare(query: Codes, records: Packed, chosen: Ints) -> Comparison:
    """As `align_shortlist`, but only near the diagonals on which long words match."""
    numbers, positions = _number_words(query)
    holders = np.zeros(len(positions), dtype=np.uint32)
    lows, highs, shared = np.empty_like(chosen), np.empty_like(chosen), np.empty_like(chosen)
    for hit, record in enumerate(chosen):
        held = np.zeros(len(positions), dtype=np.uint8)
        low, high, surest = _anchors(sequence_at(records, record), numbers, positions, held)
        # A repeat can lay an anchor far from the rest.
        reach = 2 * _MARGIN + len(query) // 16
        lows[hit] = max(low, surest - reach) - _MARGIN
        highs[hit] = min(high, surest + reach) + _MARGIN
        count = 0
        for word in range(1, len(held)):
            holders[word] |= np.uint32(held[word]) << np.uint32(hit)
            count += held[word]
        shared[hit] = count
    packed = np.empty(len(chosen), dtype=np.int64)
    for first in range(0, len(chosen), _LANES):
        lanes = slice(first, first + _LANES)
        _align(query, records, chosen[lanes], lows[lanes], highs[lanes], packed[lanes])
    scores, differences = np.empty_like(packed), np.empty_like(packed)
    lengths, overlaps = np.empty_like(packed), np.empty_like(packed)
    for hit, both in enumerate(packed):
        scores[hit] = -(-both // POINT)
        differences[hit] = scores[hit] * POINT - both
        lengths[hit] = len(sequence_at(records, chosen[hit]))
        overlaps[hit] = min(lengths[hit], len(query))
    return Comparison(scores, differences, shared, lengths, overlaps, holders[1:])


@kernel
def _number_words(query: Codes) -> tuple[NDArray[np.uint16], Ints]:
    """Each word's number, from 1 in order of appearance or else 0, and where each number ends."""
    numbers = np.zeros(WORD_COUNT, dtype=np.uint16)
    positions = np.zeros(len(query) + 1, dtype=np.int64)
    found = word = run = 0
    for position, code in enumerate(query):
        word = (word * 4 + (code & 3)) & (WORD_COUNT - 1)
        run = 0 if code == AMBIGUOUS else run + 1
        if run >= WORD_LENGTH and not numbers[word]:
            found += 1
            numbers[word], positions[found] = found, position
    return numbers, positions[: found + 1]


@kernel
def _anchors(
    record: Codes, numbers: NDArray[np.uint16], positions: Ints, held: Codes
) -> tuple[int, int, int]:
    """Mark the query's words that are `held`. The lowest, highest and surest anchored diagonals."""
    low, high = len(record), -positions[-1]
    word = run = streak = longest = last = surest = 0
    for position, code in enumerate(record):
        word = (word * 4 + (code & 3)) & (WORD_COUNT - 1)
        run = 0 if code == AMBIGUOUS else run + 1
        number = np.uint64(numbers[np.uint64(word)] * (run >= WORD_LENGTH))
        held[number] = 1
        diagonal = position - positions[number]
        streak = streak * (diagonal == last) + (number != 0)
        last = diagonal
        if streak == ANCHOR_WORDS:
            low, high = min(low, diagonal), max(high, diagonal)
        surest = diagonal if streak > longest else surest
        longest = max(longest, streak)
    return min(low, surest), max(high, surest), surest


@kernel
def _align(
    query: Codes, records: Packed, chosen: Ints, lows: Ints, highs: Ints, packed: Ints
) -> None:
    """Smith-Waterman with a record in each lane, each shifted so that the bands coincide."""
    width = 0
    for lane in range(len(chosen)):
        width = max(width, highs[lane] - lows[lane] + 1)
    like = np.empty(0, dtype=np.int32)
    bases, cells = vector_array(len(query) + width, like), vector_array(width + 1, like)
    bases.fill(-1)
    cells.fill(0)
    for lane, record in enumerate(chosen):
        codes, low = sequence_at(records, record), (lows[lane] + highs[lane] + 1 - width) // 2
        for at in range(max(-low, 0), min(len(query) + width, len(codes) - low)):
            bases[np.uint64(at * _LANES + lane)] = codes[np.uint64(at + low)]
    best = zero = load(cells, 0)
    match, mismatch = spread(MATCH * POINT, zero), spread(-MISMATCH * POINT - 1, zero)
    gap = spread(GAP * POINT + 1, zero)
    for row, code in enumerate(query):
        base = spread(code + (code == AMBIGUOUS), zero)
        left, diagonal = zero, load(cells, 0)
        for at in range(width):
            above = load(cells, at + 1)
            matched = add(diagonal, where_equal(base, load(bases, row + at), match, mismatch))
            left = maximum(maximum(matched, subtract(above, gap)), subtract(left, gap))
            store(cells, at, left)
            best, diagonal = maximum(best, matched), above
    store(cells, 0, best)
    for lane in range(len(chosen)):
        packed[lane] = cells[lane]
