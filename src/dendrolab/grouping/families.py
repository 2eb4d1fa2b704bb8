"""Which sequences are homologous: the families in a tree, and the sequences outside any."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.distance.evidence import CERTAIN_BITS, CHANCE_EVIDENCE, Evidence, rows_of
from dendrolab.grouping.clades import Clades

# The share of unrelated sequences that may pass for related.
FALSE_RELATIVES = 0.01
# The margins, in bits, by which two clades must beat chance to be one family.
_MARGIN_FOR_CHOICE, _MARGIN_FOR_REDUNDANCY = 0.09, 8.0
# The mean evidence of two strangers in a table that leaves out weak hits.
_CHANCE_IN_HITS = 0.25
# The evidence of an unrelated pair has about the tail of a gamma distribution of this shape.
_CHANCE_SHAPE = 0.7


def significant_bits(comparisons: float) -> float:
    """The evidence that the best of so many unrelated pairs seldom reaches."""
    return float(np.log2(max(comparisons, 1) / FALSE_RELATIVES))


def cut_families(clades: Clades, evidence: Evidence) -> Mask:
    """Clades whose parts are, on average, more alike than chance."""
    across, _ = _homology_sums(clades, evidence, clades.whole)
    # The more clades are left to choose from, the better the best chance match between two.
    choices = np.arange(len(clades.items), 1, -1)
    # Between two clades of near copies, every pair repeats one and the same chance match.
    within = clades.side_totals(per_merge=likeness_sums(clades, evidence, clades.whole)[0])
    redundancy = ((2 * within + clades.sizes) / clades.sizes**2).prod(axis=1)
    margin = _MARGIN_FOR_CHOICE * np.log(choices + 2) + _MARGIN_FOR_REDUNDANCY * redundancy**2
    needed = _chance(evidence) + margin
    return clades.best_cut(across - needed * clades.sizes.prod(axis=1), clades.whole)


def find_unrelated(clades: Clades, evidence: Evidence) -> Mask:
    """The sequences that match neither another sequence nor their family as a whole."""
    items = len(clades.items)
    best = _best_matches(evidence)
    matched = best > significant_bits(items - 1)
    # Among many sequences a few match by chance; so few prove nothing.
    few = matched.sum() <= 4 * FALSE_RELATIVES * items + 2
    if few and best.max() <= significant_bits(items * (items - 1) / 2):
        return np.ones(items, dtype=np.bool_)

    inside = cut_families(clades, evidence)
    families = clades.clusters(inside)
    is_real = np.bincount(families, matched)[families] > 1
    belongs = _chance_of_fit(clades, evidence, inside) < FALSE_RELATIVES
    unrelated: Mask = ~(matched | (is_real & belongs))
    return unrelated


def modularities(clades: Clades, evidence: Evidence, partitions: Ints) -> list[float]:
    """For each partition into clades, how much more homology its clusters hold than expected."""
    across, around = _homology_sums(clades, evidence, clades.whole)
    across -= _chance(evidence) * clades.sizes.prod(axis=1)
    degrees = np.maximum(around - _chance(evidence) * (len(around) - 1), 1e-9)
    gains = across - clades.side_totals(per_leaf=degrees).prod(axis=1) / degrees.sum()
    return [float(gains[clades.cut_of(clusters)].sum()) for clusters in partitions]


def _chance_of_fit(clades: Clades, evidence: Evidence, inside: Mask) -> Floats:
    """Chernoff's bound on the chance that a stranger matches each item's family as well."""
    families = clades.clusters(inside)
    others = np.maximum(np.bincount(families)[families] - 1, 1)
    ratio = np.maximum(_homology_sums(clades, evidence, inside)[1] / others / _chance(evidence), 1)
    # Close relatives repeat one another's chance matches, so they count as fewer witnesses.
    weights = 1 / (1 + likeness_sums(clades, evidence, inside)[1])
    witnesses = np.bincount(families, weights)[families] - weights
    return np.asarray(np.exp(-_CHANCE_SHAPE * witnesses * (ratio - 1 - np.log(ratio))))


def _chance(evidence: Evidence) -> float:
    return CHANCE_EVIDENCE if evidence.complete else _CHANCE_IN_HITS


def _homology_sums(clades: Clades, evidence: Evidence, inside: Mask) -> tuple[Floats, Floats]:
    """Sums of evidence that is capped, so that close relatives do not outvote remote ones."""
    return clades.pair_sums(evidence.pairs, np.ones(len(evidence.own)), inside, cap=CERTAIN_BITS)


def likeness_sums(clades: Clades, evidence: Evidence, inside: Mask) -> tuple[Floats, Floats]:
    """Sums of evidence as a share of the two sequences' own, which is 1 for identical ones."""
    return clades.pair_sums(evidence.pairs, evidence.own**-0.5, inside)


def _best_matches(evidence: Evidence) -> Floats:
    best = np.zeros(len(evidence.own), dtype=evidence.pairs.dtype)
    for item, row in enumerate(rows_of(evidence.pairs, len(best))):
        best[item] = row.max(initial=best[item])
        np.maximum(best[item + 1 :], row, out=best[item + 1 :])
    return best
