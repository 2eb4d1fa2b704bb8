"""Scores discounted for low complexity.

Two sequences that are rich in the same few letters, such as histones or membrane proteins, align
well even when shuffled. So do two that end in the same tag or poly-A tail. Neither is homology.
"""

from math import log
from typing import NamedTuple

import numpy as np

from dendrolab.align.scoring import COMPLEMENT, Encoded, local_scheme
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.sequences import Sequences


class _Usual(NamedTuple):
    """What to expect of an alphabet whose first `common` letters have their usual frequencies.

    Pairs keep their score down to the `ordinary` share of `ungapped_lambda`. Below it, scores fall
    by the power `steepness`, as gaps add to a bias. `repeat_run` matches are too many for chance.
    """

    common: int
    ungapped_lambda: float
    ordinary: float
    steepness: float
    repeat_run: int


_USUAL = {"protein": _Usual(20, 0.3176, 0.8, 1.0, 5), "dna": _Usual(4, 0.634, 1.0, 2.0, 11)}
# A short sequence is too small a sample of its composition, so this many even letters are added.
_PRIOR_LETTERS = 10
_LONGEST_PERIOD = 6


class Composition:
    """The letter frequencies of a set of sequences, and the letters in their tandem repeats."""

    def __init__(self, sequences: Sequences) -> None:
        scheme, usual = local_scheme(sequences.alphabet), _USUAL[sequences.alphabet]
        encoded = scheme.letters.encode(sequences.residues)
        letters, items = len(scheme.matrix), len(sequences)
        cells = encoded.codes * np.int64(items) + np.repeat(np.arange(items), encoded.lengths)
        counts, repeated = (
            np.bincount(chosen, minlength=letters * items).reshape(letters, items)
            for chosen in (cells, cells[_in_repeats(encoded, usual.repeat_run)])
        )
        prior = np.where(np.arange(letters) < usual.common, _PRIOR_LETTERS / usual.common, 0)
        shares = (counts + prior[:, np.newaxis]) / (encoded.lengths + _PRIOR_LETTERS)
        self._shares, self._usual = shares.astype(np.float32), usual
        scaled = usual.ungapped_lambda * scheme.matrix
        # einsum, unlike a matrix product, rounds alike on any number of threads.
        against = np.einsum("tab,ai->tbi", np.array([scaled, np.exp(scaled)]), self._shares)
        self._against = against.astype(np.float32, order="C")
        if scheme.both_strands:
            repeated = np.maximum(repeated, repeated[COMPLEMENT])
        match_bits = np.maximum(scheme.matrix.diagonal(), 0) * scheme.scale / log(2)
        self._repeat_bits = (repeated * match_bits[:, np.newaxis]).astype(np.float32)
        self._base = -log(scheme.constant, 2)

    def discount(self, bits: Floats, first: Ints | slice, second: Ints | slice) -> Floats:
        """What `bits` are worth between the items `first` and `second`; one may be a single item.

        Scores shrink with Karlin and Altschul's lambda for the pair's own frequencies: the root of
        log(E[exp(lambda * score)]) / lambda, which is nearly a line. If the repeats that the two
        share could account for more than that, their score is taken off instead.
        """
        mean, odds = np.einsum("tbi,bi->ti", self._against[:, :, second], self._shares[:, first])
        slope = np.maximum(np.log(np.maximum(odds, 1e-9)) - mean, 1e-9)
        gained = np.maximum(bits - self._base, 0)
        worth = np.clip(-mean / slope / self._usual.ordinary, 0, 1) ** self._usual.steepness
        lost = gained * (1 - worth)
        if self._repeat_bits[:, first].any():
            shared = np.minimum(self._repeat_bits[:, first], self._repeat_bits[:, second])
            lost = np.clip(shared.sum(axis=0), lost, gained)
        return np.asarray(bits - lost)


def _in_repeats(encoded: Encoded, run: int) -> Mask:
    """The residues in stretches where `run` in a row equal those a short period before."""
    codes = encoded.codes
    covered = np.zeros(len(codes), dtype=np.bool_)
    for period in range(1, min(_LONGEST_PERIOD, len(codes) - run) + 1):
        same = codes[period:] == codes[:-period]
        count = len(same) - run + 1
        starts = np.flatnonzero(np.logical_and.reduce([same[i : i + count] for i in range(run)]))
        ends = encoded.starts[np.searchsorted(encoded.starts, starts, side="right")]
        starts = starts[starts + run + period <= ends]
        for offset in range(run + period):
            covered[starts + offset] = True
    return covered
