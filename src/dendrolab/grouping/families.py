"""Which sequences are homologous: the families in a tree, and the sequences outside any."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import rows_of
from dendrolab.distance.evidence import CERTAIN_BITS, CHANCE_EVIDENCE, Evidence
from dendrolab.grouping.clades import Clades

# The share of unrelated sequences that may pass for related.
FALSE_RELATIVES = 0.01
# Unrelated families differ a little in how well they match, so the best of k such matches beats
# chance by about this many bits times log(k).
_MARGIN = 0.09
# Members of a close-knit family share their quirks too: the margin rises by up to 0.6 bits.
_COHESION_MARGIN = 0.001
# The mean evidence of two strangers in a table that leaves out weak hits.
_CHANCE_IN_HITS = 0.25
# The evidence of an unrelated pair has about the tail of a gamma distribution of this shape.
_CHANCE_SHAPE = 0.7


def significant_bits(comparisons: float) -> float:
    """The evidence that the best of so many unrelated pairs seldom reaches."""
    return float(np.log2(max(comparisons, 1) / FALSE_RELATIVES))


def cut_families(clades: Clades, evidence: Evidence, strictness: float = 1.0) -> Mask:
    """Clades whose two sides are, on average, more alike than chance would make them.

    The burden of proof grows with the number of clades that could have been paired, and is shared
    among the independent pairs of sequences, of which near copies supply few.
    """
    sizes = clades.sizes
    within = clades.side_totals(per_merge=likeness_sums(clades, evidence, clades.whole)[0])
    correlation = (2 * within / np.maximum(sizes * (sizes - 1), 1)) ** 2
    independent_pairs = (sizes / (1 + (sizes - 1) * correlation)).prod(axis=1)
    clades_left = np.arange(len(clades.items), 1, -1, dtype=np.float64)
    burden = np.log(clades_left**2 / 2 / FALSE_RELATIVES) / independent_pairs
    across, _ = homology_sums(clades, evidence, clades.whole)
    cohesion = (2 * clades.side_totals(per_merge=across) / sizes**2).prod(axis=1)
    margin = _MARGIN * np.log(clades_left + 2) + _COHESION_MARGIN * cohesion
    # Evidence is capped, so a demand above the cap would part even identical sequences.
    needed = np.minimum(_chance(evidence) + strictness * (margin + burden), CERTAIN_BITS - 1)
    return clades.best_cut(across - needed * sizes.prod(axis=1), clades.whole)


def find_unrelated(clades: Clades, evidence: Evidence) -> Mask:
    """The sequences that match neither another sequence nor their family as a whole."""
    items = len(clades.items)
    best = _best_matches(evidence)
    matched = best > significant_bits(items - 1)
    # Among many sequences a few match by chance, but seldom any as well as this.
    certain = best > significant_bits(items * (items - 1) / 2)
    if certain.all():
        return np.zeros(items, dtype=np.bool_)
    if not certain.any() and matched.sum() <= 4 * FALSE_RELATIVES * items + 2:
        return np.ones(items, dtype=np.bool_)

    inside = cut_families(clades, evidence)
    families = clades.clusters(inside)
    is_real = np.bincount(families, matched)[families] > 1
    belongs = _chance_of_fit(clades, evidence, inside) < FALSE_RELATIVES
    unrelated: Mask = ~(certain | (is_real & (matched | belongs)))
    return unrelated


def modularities(clades: Clades, evidence: Evidence, partitions: Ints) -> list[float]:
    """For each partition into clades, how much more homology its clusters hold than expected."""
    across, around = homology_sums(clades, evidence, clades.whole)
    across -= _chance(evidence) * clades.sizes.prod(axis=1)
    degrees = np.maximum(around - _chance(evidence) * (len(around) - 1), 1e-9)
    gains = across - clades.side_totals(per_leaf=degrees).prod(axis=1) / degrees.sum()
    return [float(gains[clades.cut_of(clusters)].sum()) for clusters in partitions]


def _chance_of_fit(clades: Clades, evidence: Evidence, inside: Mask) -> Floats:
    """Chernoff's bound on the chance that a stranger matches each item's family as well."""
    families = clades.clusters(inside)
    others = np.maximum(np.bincount(families)[families] - 1, 1)
    ratio = np.maximum(homology_sums(clades, evidence, inside)[1] / others / _chance(evidence), 1)
    # Close relatives repeat one another's chance matches, so they count as fewer witnesses.
    weights = 1 / (1 + likeness_sums(clades, evidence, inside)[1])
    witnesses = np.bincount(families, weights)[families] - weights
    return np.asarray(np.exp(-_CHANCE_SHAPE * witnesses * (ratio - 1 - np.log(ratio))))


def _chance(evidence: Evidence) -> float:
    return CHANCE_EVIDENCE if evidence.complete else _CHANCE_IN_HITS


def homology_sums(clades: Clades, evidence: Evidence, inside: Mask) -> tuple[Floats, Floats]:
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
