"""What chance gives in this very set, measured against its own sequences reversed.

Reversal keeps length, composition, repeats and membrane helices, and removes kinship. Unrelated
sequences of lengths m and n score about log2(mn) bits; the decoys show by what factor a pair
departs from that.
"""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from dendrolab.align.all_pairs import score_between
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.kinship import TAIL, Chance
from dendrolab.core.sequences import Sequences

# Decoys cost at most this share of aligning all pairs, or so many cells if that is more.
_COST_SHARE, _FREE_CELLS = 0.15, 1e10
_FEWEST, _MOST, _LONGEST = 32, 256, 1000
# The kinds of bias, such as membrane helices or lysine-rich tails, that two sequences may share.
_BIASES = 6
# Theory counts for as much as this many decoy pairs, which matters in a handful of sequences.
_PRIOR_PAIRS = 10

Items = Ints | slice


class Decoys:
    """A model of the scores between sequences and reversed ones.

    The log of a pair's factor is an effect of each sequence plus the product of their biases.
    `null` is the evidence that the model leaves to the reversed pairs, and `chance` sums it up.
    `population` is the size of the set, and `count` the most decoys to use.
    """

    def __init__(self, sequences: Sequences, *, count: int = _MOST, threads: int | None) -> None:
        self.population = len(sequences)
        lengths = np.array([max(len(residues), 2) for residues in sequences.residues])
        chosen = _choose(sequences, lengths, count)
        decoys = sequences.take(chosen.tolist())
        decoys = replace(decoys, residues=tuple(row[::-1][:_LONGEST] for row in decoys.residues))
        self._log_lengths = np.log2(lengths, dtype=np.float32)
        expected = self._log_lengths[:, np.newaxis] + np.log2(np.minimum(lengths[chosen], _LONGEST))
        bits = score_between(sequences, decoys, threads=threads)
        # A sequence matches its own reversal at every palindrome, and an X matches nothing.
        valid = (np.arange(len(lengths))[:, np.newaxis] != chosen) & (bits > 0)
        factors = np.log(bits / expected, where=valid, out=np.zeros(bits.shape))
        effects = factors.sum(axis=1) / np.maximum(valid.sum(axis=1), _PRIOR_PAIRS)
        self._effects = (effects - effects[chosen].mean() / 2).astype(np.float32)
        rest = (factors - self._effects[:, np.newaxis] - self._effects[chosen]) * valid
        self._noise = np.float32(np.sqrt((rest**2).sum() / max(valid.sum(), 1)))
        self._biases = _biases(rest, chosen, float(self._noise))
        fitted = np.array([self._factor(slice(None), slice(i, i + 1)) for i in chosen]).T
        self.null = np.maximum(bits / fitted - expected, 0)[valid]
        self.chance = _summarise(self.null, float(self._effects.std() * expected.mean()))

    def take(self, items: Ints) -> Self:
        """The same model for some of the sequences, without `null`."""
        part = copy(self)
        part._log_lengths, part._effects = self._log_lengths[items], self._effects[items]
        part._biases, part.null = self._biases[:, items], np.empty(0)
        return part

    def evidence(self, bits: Floats, first: Items, second: Items) -> Floats:
        """The bits by which scores beat chance, or 0. One side may be a single item."""
        expected = self._log_lengths[first] + self._log_lengths[second]
        return np.asarray(np.maximum(bits / self._factor(first, second) - expected, 0))

    def _factor(self, first: Items, second: Items) -> Floats:
        shared = (self._biases[:, first] * self._biases[:, second]).sum(axis=0)
        # Remote relatives share slight biases too, so only what exceeds the noise counts.
        shared -= np.clip(shared, -self._noise, self._noise)
        return np.asarray(np.exp(self._effects[first] + self._effects[second] + shared))


def _choose(sequences: Sequences, lengths: Ints, most: int) -> Ints:
    """Different sequences, at even steps through the set."""
    distinct = np.array(list({row: item for item, row in enumerate(sequences.residues)}.values()))
    letters = float(lengths[distinct].sum())
    affordable = max(_FREE_CELLS / letters, _COST_SHARE * letters / 2)
    count = np.clip(affordable / np.minimum(lengths, _LONGEST).mean(), _FEWEST, most)
    return distinct[np.unique(np.linspace(0, len(distinct) - 1, int(count)).astype(np.int64))]


def _biases(rest: Floats, chosen: Ints, noise: float) -> Floats:
    """The leading eigenvectors among the decoys, extended to every item (Nystrom's method)."""
    sizes, axes = np.linalg.eigh((rest[chosen] + rest[chosen].T) / 2)
    # Noise alone gives eigenvalues up to this edge.
    kept = np.flatnonzero(sizes > 2 * noise * np.sqrt(len(chosen)))[-_BIASES:]
    scaled = axes[:, kept] / np.sqrt(sizes[kept])
    return np.asarray(np.einsum("id,db->bi", rest, scaled), dtype=np.float32, order="C")


def _summarise(null: Floats, spread: float) -> Chance:
    theory = Chance()
    if not len(null):
        return theory
    start = float(np.quantile(null, 1 - TAIL))
    tail = null[null >= start] - start
    weight = len(tail) / (len(tail) + _PRIOR_PAIRS)
    measured = np.array([null.mean(), spread, start, tail.mean()])
    return Chance(*(weight * measured + (1 - weight) * np.array([*vars(theory).values()])).tolist())
