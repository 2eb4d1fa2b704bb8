"""Percent identity and coverage, which need the alignment itself and not only its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dendrolab.align.scoring import COMPLEMENT, local_scheme
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.sequences import Sequences
from dendrolab.parallel import kernel, parallel_map

EXACT_CELLS = 2**20
"""A larger pair is aligned within a band around the words that it shares."""

_MOST_CELLS, _MARGIN, _PAIRS_PER_JOB = 2**28, 128, 64
# What a cell's best path came from, and whether each of its gaps was open already.
_START, _PAIR, _DOWN, _ACROSS, _DOWN_OPEN, _ACROSS_OPEN = 0, 1, 2, 3, 4, 8


@dataclass(frozen=True, eq=False, repr=False)
class Overlaps:
    """Counts from each pair's best local alignment; NaN for a pair too long to align."""

    matches: Floats
    columns: Floats
    spans: Floats
    is_reversed: Mask
    lengths: Ints

    @property
    def identity(self) -> Floats:
        """Identical residues over the alignment's columns, as BLAST gives it."""
        return self.matches / np.maximum(self.columns, 1)

    @property
    def identity_of_shorter(self) -> Floats:
        """Identical residues over the shorter sequence's length, as CD-HIT gives it."""
        shares: Floats = self.matches / self.lengths.min(axis=1)
        return shares

    @property
    def coverage(self) -> Floats:
        """The share of a sequence that the alignment spans, whichever is less."""
        shares: Floats = (self.spans / self.lengths).min(axis=1)
        return shares


class PairAligner:
    """Aligns chosen pairs of one set of sequences, scored as in `score_all`."""

    def __init__(self, sequences: Sequences) -> None:
        self._scheme = local_scheme(sequences.alphabet)
        self._encoded = self._scheme.letters.encode(sequences.residues, sequences.ids)
        self._lengths = self._encoded.lengths

    def overlaps(self, pairs: Sequence[tuple[int, int]], threads: int | None = None) -> Overlaps:
        jobs = [pairs[at : at + _PAIRS_PER_JOB] for at in range(0, len(pairs), _PAIRS_PER_JOB)]
        if len(jobs) > 1:
            done = parallel_map(self._align_each, jobs, threads=threads)
        else:
            done = [self._align_each(pairs)]
        counts = np.vstack(done)
        lengths = self._lengths[np.array(pairs, dtype=np.int64).reshape(-1, 2)]
        return Overlaps(counts[:, 1], counts[:, 2], counts[:, 3:5], counts[:, 5] == 1, lengths)

    def _align_each(self, pairs: Sequence[tuple[int, int]]) -> Floats:
        return np.array([self._align(*pair)[0] for pair in pairs], dtype=np.float64).reshape(-1, 6)

    def facing(self, first: int, second: int) -> str:
        """The letter of `first` that is aligned with each of `second`'s, or `-`."""
        letters = np.array([*self._scheme.letters.order, "-"])
        return "".join(letters[self._align(first, second)[1]])

    def _align(self, first: int, second: int) -> tuple[Sequence[float], Ints]:
        """What `_trace` counts and whether `first` was turned round; and the facing codes."""
        codes, starts = self._encoded
        one, other = (codes[starts[item] : starts[item + 1]] for item in (first, second))
        strands = {0: one} | ({1: COMPLEMENT[one[::-1]]} if self._scheme.both_strands else {})
        low, high = -len(one), len(other)
        if len(one) * len(other) > EXACT_CELLS:
            letters = 4 if self._scheme.both_strands else 20
            seeded = {way: _shared_diagonals(strands[way], other, letters) for way in strands}
            way, diagonals = max(seeded.items(), key=lambda entry: len(entry[1]))
            if len(diagonals):
                strands = {way: strands[way]}
                low, high = int(diagonals.min()) - _MARGIN, int(diagonals.max()) + _MARGIN
        facing = np.full((2, len(other)), -1)
        if len(one) * min(high - low + 1, len(other)) > _MOST_CELLS:
            return [np.nan] * 6, facing[0]
        matrix, gaps = self._scheme.matrix, self._scheme.gaps
        assert gaps
        traced = [
            (*_trace(strand, other, matrix, *gaps, low, high, facing[way]), way)
            for way, strand in strands.items()
        ]
        best = max(traced, key=lambda counts: counts[0])
        return best, facing[best[-1]]


def _shared_diagonals(one: Ints, other: Ints, letters: int) -> Ints:
    """The diagonals of shared words, where three in a row that do not overlap bear one out."""
    size = min(len(one), len(other), ceil(log(16 * max(len(one), len(other)), letters)))
    weights = letters ** np.arange(size)
    words = [sliding_window_view(codes, size) @ weights for codes in (one, other)]
    _, here, there = np.intersect1d(words[0], words[1], return_indices=True)
    order = np.argsort(here)
    apart = order[np.diff(here[order] // (2 * size), prepend=-1) > 0]
    diagonals = there[apart] - here[apart]
    is_level = np.diff(diagonals) == 0
    confirmed: Ints = diagonals[2:][is_level[1:] & is_level[:-1]]
    return confirmed


@kernel
def _trace(
    one: Ints,
    other: Ints,
    matrix: Ints,
    first: int,
    further: int,
    low: int,
    high: int,
    facing: Ints,
) -> tuple[int, int, int, int, int]:
    """Score, matches, columns and both spans, on the diagonals from `low` to `high`.

    `facing` receives the code that is paired with each of `other`'s.
    """
    ways = np.empty((len(one), min(high - low + 1, len(other))), dtype=np.uint8)
    # Unsigned positions spare numba's check for negative ones, which would prevent vectors.
    state, next_to = np.zeros((5, len(other) + 1), np.int32), np.uint64(1)
    above, down, pair, here, across = state[0], state[1], state[2], state[3], state[4]
    best = last_row = last_column = 0
    for row in range(max(0, -high), min(len(one), len(other) - low)):
        start, end = np.uint64(max(0, row + low)), np.uint64(min(len(other), row + high + 1))
        scores, way = matrix[one[row]], ways[row]
        for at in range(start, end):
            pair[at] = scores[other[at]]
        for at in range(start, end):
            longer, opened = np.int32(down[at] - further), np.int32(above[at + next_to] - first)
            way[at - start] = _DOWN_OPEN * (longer > opened)
            pair[at] += above[at]
            down[at] = max(longer, opened)
            here[at] = max(pair[at], down[at], np.int32(0))
        # Only gaps along the row need a step at a time.
        gap = -further
        for at in range(start, end):
            across[at] = gap
            gap = max(gap - further, here[at] - first)
        highest = np.int32(0)
        for at in range(start, end):
            above[at + next_to] = score = max(here[at], across[at])
            gapped = (score != pair[at]) * (1 + (score != down[at]))
            way[at - start] += (score > 0) * (_PAIR + gapped)
            highest = max(highest, score)
        for at in range(start + next_to, end):
            way[at - start] += _ACROSS_OPEN * (across[at] > np.int32(above[at] - first))
        if highest > best:
            best, last_row, last_column = int(highest), row + 1, max(0, row + low) + 1
            while above[last_column] < highest:
                last_column += 1

    row, column, matches, columns, gap = last_row, last_column, 0, 0, 0
    while row and column and low <= column - row <= high:
        came = ways[row - 1, column - 1 - max(0, row - 1 + low)]
        step = gap or came & 3
        if step == _START:
            break
        if step == _PAIR:
            facing[column - 1] = one[row - 1]
            matches += one[row - 1] == other[column - 1]
        columns += 1
        row -= step != _ACROSS
        column -= step != _DOWN
        gap = step * (step != _PAIR and came & (_DOWN_OPEN if step == _DOWN else _ACROSS_OPEN) > 0)
    return best, matches, columns, last_row - row, last_column - column
