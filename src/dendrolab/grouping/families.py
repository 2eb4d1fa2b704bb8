"""The coarse level: families, whose members are related at all."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import rows_of
from dendrolab.core.kinship import CERTAIN_BITS, FALSE_LINKS, Chance, Kinship
from dendrolab.grouping.clades import Clades, Weighing

# Unrelated families differ in how well they match, so the best of k such matches beats chance by
# a margin times log(k): this many bits, plus the variance among single sequences up to 1 bit.
_MARGIN, _LEAST_MARGIN = 0.07, 0.3


def cut_families(clades: Clades, kinship: Kinship, strictness: float = 1.0) -> tuple[Mask, float]:
    """The clades that hold the most evidence beyond what chance needs, and their score.

    The score is the bits above chance that a sequence has with its family, on average.

    The burden of proof grows with the number of clades that could have been paired, and is shared
    among the independent pairs of sequences, of which near copies supply few.
    """
    sizes, chance = clades.sizes, kinship.chance
    within = clades.side_totals(per_merge=clades.pair_sums(kinship.likeness, clades.whole)[0])
    correlation = (2 * within / np.maximum(sizes * (sizes - 1), 1)) ** 2
    independent_pairs = (sizes / (1 + (sizes - 1) * correlation)).prod(axis=1)
    clades_left = np.arange(len(clades.items), 1, -1, dtype=np.float64) + kinship.outside
    surprise = np.log(clades_left**2 / 2 / FALSE_LINKS)
    burden = surprise * chance.tail_mean / Chance().tail_mean / independent_pairs
    margin = (_MARGIN + min(chance.spread**2, 1)) * np.log(clades_left + 1)
    margin = np.maximum(margin, _LEAST_MARGIN)
    # Evidence is capped, so a demand above the cap would part even identical sequences.
    needed = np.minimum(chance.mean + strictness * margin + burden, CERTAIN_BITS - 1)
    evidence, pairs = _evidence_sums(clades, kinship), sizes.prod(axis=1)
    inside = clades.best_cut(evidence - needed * pairs, clades.whole)
    # The burden depends on the tree's shape, so it has no part in comparing trees.
    surplus = (evidence - (chance.mean + max(chance.spread, _LEAST_MARGIN)) * pairs)[inside].sum()
    return inside, float(2 * surplus / len(clades.items))


def find_unrelated(clades: Clades, kinship: Kinship) -> Mask:
    """The sequences that match neither another sequence nor a family as a whole."""
    items = len(clades.items) + kinship.outside
    best = _best_matches(kinship)
    matched = best > kinship.chance.significant(items - 1)
    # Among many sequences a few match by chance, but seldom any as well as this.
    certain = best > kinship.chance.significant(items * (items - 1) / 2)
    if certain.all() or not (certain.any() or _too_many(matched.sum() - 1, items)):
        return ~certain
    families = clades.clusters(cut_families(clades, kinship)[0])
    is_real = _too_many(np.bincount(families, matched), np.bincount(families))
    unrelated: Mask = ~(certain | is_real[families])
    return unrelated


def _too_many(matched: Ints, among: Ints | int) -> Mask:
    """Whether clearly more sequences have a match than chance explains."""
    return np.asarray(matched > 1 + 4 * FALSE_LINKS * among)


def _evidence_sums(clades: Clades, kinship: Kinship) -> Floats:
    """Evidence is capped, so that close relatives do not outvote remote ones."""
    capped = Weighing(np.zeros(len(kinship.own)), np.full(len(kinship.own), 0.5), CERTAIN_BITS)
    return clades.pair_sums(kinship.evidence, clades.whole, capped)[0]


def _best_matches(kinship: Kinship) -> Floats:
    best = np.zeros(len(kinship.own), dtype=kinship.evidence.dtype)
    for item, row in enumerate(rows_of(kinship.evidence, len(best))):
        best[item] = row.max(initial=best[item])
        np.maximum(best[item + 1 :], row, out=best[item + 1 :])
    return best
