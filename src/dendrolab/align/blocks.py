"""Exact scores for a block of queries by subjects, each at the narrowest width that holds it."""

import numpy as np
from numpy.typing import NDArray

from dendrolab.align.lanes import PENDING, align_lanes
from dendrolab.align.scoring import COMPLEMENT, Encoded, Gaps, Scheme
from dendrolab.align.stripes import align_stripes
from dendrolab.align.vectors import VECTOR_BYTES, score_range
from dendrolab.core.arrays import Ints

Raw = NDArray[np.int32]
Width = type[np.signedinteger]

PROBES = 8
"""Queries tried at 8 bits to see whether the rest should be."""

MOST_SATURATED = 0.3
"""Past this share of pairs to redo, 8 bits first is slower than 16 at once."""


class Aligner:
    """A scheme and the sequences that blocks refer to by number."""

    def __init__(self, scheme: Scheme, encoded: Encoded) -> None:
        codes, starts = encoded
        if scheme.both_strands:
            # The reverse complements follow the sequences themselves, last first.
            starts = np.concatenate([starts, 2 * len(codes) - starts[-2::-1]])
            codes = np.concatenate([codes, COMPLEMENT[codes[::-1]]])
        letters = int(codes.max(initial=0)) + 1
        self.scheme = scheme
        self.count = len(encoded.lengths)
        self.encoded = Encoded(codes, starts)
        self.matrix = scheme.matrix[:letters, :letters].copy()

    def block(self, queries: Ints, subjects: Ints, *, triangle: bool = False) -> Raw:
        """Raw scores, queries x subjects. With `triangle`, 0 unless query > subject.

        Subjects share vectors, so they should come in order of length.
        """
        scores = np.full((len(queries), len(subjects)), PENDING, dtype=np.int32)
        if triangle:
            scores[queries[:, None] <= subjects] = 0
        if not self.scheme.both_strands:
            return self._fill(queries, subjects, scores)
        reverse = 2 * self.count - 1 - queries
        other_strand = self._fill(reverse, subjects, scores.copy())
        return np.maximum(self._fill(queries, subjects, scores), other_strand)

    def self_scores(self) -> Ints:
        """Each sequence's raw score against itself."""
        scores = self._totals(self.matrix.diagonal())
        # No alignment beats one in which every letter has its best score; X and N fall short.
        for item in np.flatnonzero(scores < self._totals(self.matrix.max(axis=1, initial=0))):
            scores[item] = self.block(np.array([item]), np.array([item]))[0, 0]
        return scores

    def _totals(self, by_letter: Ints) -> Ints:
        codes, starts = self.encoded
        return np.diff(np.cumsum(np.append(0, by_letter[codes]))[starts[: self.count + 1]])

    def _fill(self, queries: Ints, subjects: Ints, scores: Raw) -> Raw:
        slots: Ints = np.arange(len(subjects))
        if self._suits_8_bits(queries, subjects, scores):
            self._by_lanes(np.int8, queries, subjects, slots, scores)
            slots = _alike_together(scores == PENDING)
        for width in self._wider(subjects):
            if len(slots) > 1:
                self._by_lanes(width, queries, subjects, slots, scores)
                slots = slots[(scores == PENDING).any(axis=0)[slots]]
        gaps = self.scheme.gaps or Gaps(0, 0)
        for slot in slots:
            column = scores[:, slot].copy()
            align_stripes(self.matrix, gaps, self.encoded, queries, subjects[slot], column)
            scores[:, slot] = column
        return scores

    def _wider(self, subjects: Ints) -> list[Width]:
        """The widths past 8 bits that these subjects may need; one left unused is not compiled."""
        if not self._fits(np.int16):
            return [np.int32]
        starts = self.encoded.starts
        longest = (starts[subjects + 1] - starts[subjects]).max(initial=0)
        return [np.int16] if longest * self.matrix.max() < 2**16 - 1 else [np.int16, np.int32]

    def _fits(self, width: Width) -> bool:
        steps = (np.abs(self.matrix).max(), *(self.scheme.gaps or ()))
        return bool(max(steps) <= np.iinfo(width).max)

    def _suits_8_bits(self, queries: Ints, subjects: Ints, scores: Raw) -> bool:
        few = len(queries) < 6 * PROBES or len(subjects) < VECTOR_BYTES
        if few or not self.scheme.gaps or not self._fits(np.int8):
            return False
        rows = np.linspace(0, len(queries) - 1, PROBES).astype(np.int64)
        probed = scores[rows]
        wanted = np.count_nonzero(probed == PENDING)
        self._by_lanes(np.int8, queries[rows], subjects, np.arange(len(subjects)), probed)
        scores[rows] = probed
        return bool(np.count_nonzero(probed == PENDING) < MOST_SATURATED * wanted)

    def _by_lanes(
        self, width: Width, queries: Ints, subjects: Ints, slots: Ints, scores: Raw
    ) -> None:
        matrix, limits, gaps = self.matrix.astype(width), score_range(width), self.scheme.gaps
        lanes = VECTOR_BYTES // matrix.itemsize
        for first in range(0, len(slots), lanes):
            chosen = slots[first : first + lanes]
            align_lanes(matrix, limits, gaps, self.encoded, queries, subjects, chosen, scores)


def _alike_together(pending: NDArray[np.bool_]) -> Ints:
    """The columns with work left, with relatives, which saturate alike, side by side."""
    busiest_first = pending[np.argsort(-pending.sum(axis=1), kind="stable")]
    slots = np.flatnonzero(pending.any(axis=0))
    return slots[np.argsort(busiest_first.argmax(axis=0)[slots], kind="stable")]
