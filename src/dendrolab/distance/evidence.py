"""Scores as evidence of homology: the bits by which each pair beats chance.

Two unrelated sequences of lengths m and n score about log2(mn) bits, and exceed that by x bits
with probability 2^-x. Everything here serves to make that hold for every pair.
"""

from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import pair_count, pair_index, rows_of
from dendrolab.core.scores import Scores
from dendrolab.distance.composition import Composition
from dendrolab.parallel import kernel

# The mean excess of an unrelated pair, and the excess that 99% of such pairs stay below.
CHANCE_MEAN = 0.35
CHANCE_LIMIT = 7.0
# Evidence past this settles that two sequences are related.
CERTAIN_BITS = 25.0
# The mean evidence of an unrelated pair, which is its excess where that is positive.
CHANCE_EVIDENCE = 0.95
# An offset counts for half once it rests on this many pairs.
_OFFSET_PRIOR = 10
_BITS_PER_RESIDUE = 2.0
_TYPICAL_LENGTH = 200
_WEAKEST_REPORTED_BITS = 10.0
_STRONGEST_BITS = 1000.0


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """Bits above chance, never negative: condensed for `pairs`, and of each item with itself.

    It is `complete` if chance scores are there too, as they are not in most hit tables.
    """

    pairs: Floats
    own: Floats
    complete: bool
    notes: tuple[str, ...] = ()


def own_scores(scores: Scores) -> Floats:
    """Each item's score with itself; the best score of any pair stands in for a missing one."""
    best = float(scores.values.max(initial=0)) or 1.0
    if scores.self_scores is None:
        return np.full(len(scores), best)
    return np.where(scores.self_scores > 0, scores.self_scores, best).astype(np.float64)


def weigh_evidence(scores: Scores) -> Evidence:
    """Subtract from each score what chance would give that pair."""
    scale, chance, notes = _chance_bits(scores)
    pairs = np.multiply(scores.values, scale, dtype=np.float32)
    own = own_scores(scores) * scale
    if scores.sequences is not None:
        composition = Composition(scores.sequences)
        own = composition.discount(own, slice(None), slice(None))
        for item, row in enumerate(rows_of(pairs, len(scores))):
            row[:] = composition.discount(row, slice(item, item + 1), slice(item + 1, None))
    complete = bool(chance.any() and _share_scored(scores) > 0.9)
    if complete:
        for _ in range(2):
            chance = np.maximum(chance + _offsets(pairs, chance), 0)
    _subtract(pairs, chance)
    return Evidence(pairs, np.maximum(own - 2 * chance, 1), complete, notes)


def _share_scored(scores: Scores) -> float:
    """The share of pairs that have a score, among the items that align even with themselves."""
    alignable = len(scores) if scores.self_scores is None else np.count_nonzero(scores.self_scores)
    return np.count_nonzero(scores.values) / max(pair_count(int(alignable)), 1)


def _chance_bits(scores: Scores) -> tuple[float, Floats, tuple[str, ...]]:
    """The factor that turns scores into bits, each item's share of a chance score, and notes."""
    if scores.lengths is not None:
        return 1.0, np.log2(np.maximum(scores.lengths, 1.0)), ()
    best = float(scores.values.max(initial=0)) or 1.0
    if scores.self_scores is not None and np.ptp(own_scores(scores)) > _WEAKEST_REPORTED_BITS:
        lengths = np.maximum(own_scores(scores) / _BITS_PER_RESIDUE, 1)
        return 1.0, np.log2(lengths), ("Lengths were estimated from the self scores.",)
    if scores.values.min(initial=best, where=scores.values > 0) >= _WEAKEST_REPORTED_BITS:
        note = f"Scores were read as bits between sequences of {_TYPICAL_LENGTH} residues."
        return 1.0, np.full(len(scores), np.log2(_TYPICAL_LENGTH)), (note,)
    note = "The scores do not look like bits, so every hit counts in proportion to its score."
    return _STRONGEST_BITS / best, np.zeros(len(scores)), (note,)


def _offsets(bits: Floats, chance: Floats) -> Floats:
    """How much more than expected each item scores against those that it is not related to."""
    totals, counts = _chance_totals(bits, chance)
    offsets = totals / (counts + _OFFSET_PRIOR)
    # A pair's surplus shows in both its items; what all share must be taken off only once.
    return np.asarray(offsets - offsets.mean() / 2)


@kernel
def _chance_totals(bits: Floats, chance: Floats) -> tuple[Floats, Floats]:
    items = len(chance)
    totals, counts = np.zeros(items), np.zeros(items)
    for first in range(items):
        start = pair_index(items, first, 0)
        for second in range(first + 1, items):
            excess = bits[start + second] - chance[first] - chance[second]
            if bits[start + second] > 0 and excess < CHANCE_LIMIT:
                totals[first] += excess - CHANCE_MEAN
                totals[second] += excess - CHANCE_MEAN
                counts[first] += 1
                counts[second] += 1
    return totals, counts


def _subtract(bits: Floats, chance: Floats) -> None:
    for item, row in enumerate(rows_of(bits, len(chance))):
        row -= chance[item] + chance[item + 1 :]
    np.maximum(bits, 0, out=bits)
