"""Cuts of a tree of sequences by the evidence of homology: families, and splits within them."""

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.distance.evidence import CERTAIN_BITS, CHANCE_SUPPORT, Evidence, rows_of
from dendrolab.grouping.clades import Clades

# The share of unrelated sequences that may pass for related.
FALSE_RELATIVES = 0.01
# Two clades are one family if they beat chance by this many bits times log(number of clades).
_FAMILY_MARGIN = 0.11
# A split is pronounced if likeness across it is under this share of that within its sides.
_PRONOUNCED = 1 / 3
# The mean evidence of two strangers in a table that leaves out weak hits.
_CHANCE_IN_HITS = 0.25
_TAIL = 0.7
_ATTACH = 5.0
_GAMMA = 1.0
_LEAST = 0.0


def significant_bits(comparisons: float) -> float:
    """The evidence that the best of so many unrelated pairs seldom reaches."""
    return float(np.log2(max(comparisons, 1) / FALSE_RELATIVES))


def cut_families(clades: Clades, evidence: Evidence) -> Mask:
    """Clades whose parts are, on average, more alike than chance."""
    across, _ = _homology_sums(clades, evidence, clades.whole)
    # The more clades are left to choose from, the better the best chance match between two.
    choices = np.arange(len(clades.items), 1, -1)
    needed = _chance(evidence) + _FAMILY_MARGIN * np.log(choices + 2)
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
    others = np.maximum(np.bincount(families)[families] - 1, 1)
    ratio = np.maximum(_homology_sums(clades, evidence, inside)[1] / others / _chance(evidence), 1)
    # Close relatives repeat one another's chance matches, so they count as fewer witnesses.
    repeats = 1 + _likeness_sums(clades, evidence, inside)[1]
    witnesses = np.bincount(families, 1 / repeats)[families] - 1 / repeats
    surprise = _TAIL * witnesses * (ratio - 1 - np.log(ratio))
    is_real = np.bincount(families, matched)[families] > 1
    unrelated: Mask = ~(matched | (is_real & (surprise > _ATTACH)))
    return unrelated


def split_pronounced(clades: Clades, evidence: Evidence, inside: Mask) -> Mask:
    """Split the clusters only where the two sides are far less alike than each is in itself."""
    across, _ = _likeness_sums(clades, evidence, inside)
    pairs_within = (clades.sizes * (clades.sizes - 1) / 2).sum(axis=1)
    within = clades.side_totals(per_merge=across).sum(axis=1) / np.maximum(pairs_within, 1)
    return clades.best_cut(across - _PRONOUNCED * within * clades.sizes.prod(axis=1), inside)


def split_modular(clades: Clades, evidence: Evidence, inside: Mask) -> Mask:
    """Split each cluster into the clades that give it the highest modularity, if any do."""
    across, degrees = _likeness_sums(clades, evidence, inside)
    clusters = clades.clusters(inside)
    totals = np.bincount(clusters, degrees)[clusters[clades.leaf_under()]]
    expected = clades.side_totals(per_leaf=degrees).prod(axis=1) / np.maximum(totals, 1e-12)
    return clades.best_cut(across - _GAMMA * expected, inside)


def _chance(evidence: Evidence) -> float:
    return CHANCE_SUPPORT if evidence.complete else _CHANCE_IN_HITS


def _homology_sums(clades: Clades, evidence: Evidence, inside: Mask) -> tuple[Floats, Floats]:
    """Sums of evidence that is capped, so that close relatives do not outvote remote ones."""
    return clades.pair_sums(evidence.pairs, np.ones(len(evidence.own)), inside, cap=CERTAIN_BITS)


def _likeness_sums(clades: Clades, evidence: Evidence, inside: Mask) -> tuple[Floats, Floats]:
    """Sums of evidence as a share of the two sequences' own, which is 1 for identical ones."""
    return clades.pair_sums(evidence.pairs, evidence.own**-0.5, inside)


def _best_matches(evidence: Evidence) -> Floats:
    best = np.zeros(len(evidence.own), dtype=evidence.pairs.dtype)
    for item, row in enumerate(rows_of(evidence.pairs, len(best))):
        best[item] = row.max(initial=best[item])
        np.maximum(best[item + 1 :], row, out=best[item + 1 :])
    return best
