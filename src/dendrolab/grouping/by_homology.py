"""Groups in sequences: families by significance, then subfamilies within each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.cluster.tree import Tree
from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.scores import Scores
from dendrolab.distance.evidence import Evidence, weigh_evidence
from dendrolab.grouping.clades import Clades
from dendrolab.grouping.families import (
    cut_families,
    find_unrelated,
    split_modular,
    split_pronounced,
)
from dendrolab.grouping.proposal import Proposal, describe, undivided
from dendrolab.grouping.structure import FEWEST_ITEMS, shows_groups
from dendrolab.grouping.support import Hierarchy
from dendrolab.grouping.trees import FOR_FAMILIES, FOR_GROUPS, Merges, Recipe
from dendrolab.results import LEVELS, Fit

# Each step splits the clusters of the one before, starting from the families.
_STEPS = (split_pronounced, split_modular, split_modular, split_modular)
_FAMILIES, _PRONOUNCED = 0, 1
# A step earns a level if it parts this share of the pairs that the level before holds together.
_NOTABLE = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class _Ladder:
    """Ever finer partitions: families on the `outer` method's tree, the rest on the `inner`'s."""

    evidence: Evidence
    outer: Recipe
    inner: Recipe

    def climb(self, tree: Tree, items: Ints, steps: int) -> Hierarchy:
        """The families in `tree`, the outer method's for `items`, and a partition per step."""
        clades = Clades(tree, items)
        partitions = [clades.clusters(cut_families(clades, self.evidence))]
        if self.inner.method != self.outer.method:
            joins = Merges.of(tree, np.arange(len(items))).between(partitions[0])
            tree = self.inner.build_within(items, partitions[0], joins)
            clades = Clades(tree, items)
        inside = clades.cut_of(partitions[0])
        for split in _STEPS[:steps]:
            inside = split(clades, self.evidence, inside)
            partitions.append(clades.clusters(inside))
        return Hierarchy(tree, np.array(partitions))


def propose_by_homology(
    fits: Sequence[Fit], dissimilarities: Mapping[str, Dissimilarity], scores: Scores, *, seed: int
) -> Proposal:
    """Set aside the unrelated sequences and divide the rest. Some fit must have a tree."""
    outer, inner = FOR_FAMILIES.choose(fits), FOR_GROUPS.choose(fits)
    assert outer.tree is not None and inner.tree is not None
    recipes = (Recipe(fit.method, dissimilarities[fit.method.metric]) for fit in (outer, inner))
    ladder = _Ladder(weigh_evidence(scores), *recipes)
    everyone = np.arange(len(scores))
    items = everyone[~find_unrelated(Clades(outer.tree, everyone), ladder.evidence)]
    identical = not ladder.inner.d.values.any()
    if identical or len(items) < 2:
        reason = (
            "All sequences are identical in score, so they are one family with no groups in it."
            if identical
            else "No sequence resembles another more than chance would have it: no groups."
        )
        return Proposal(
            inner.method,
            reason,
            False,
            everyone if identical else everyone[:0],
            Hierarchy(inner.tree, undivided(len(scores))),
            0,
            lambda part: Hierarchy(ladder.inner.build(part), undivided(len(part))),
        )

    tree, partitions = ladder.climb(outer.tree.take(items.tolist()), items, len(_STEPS))
    families = int(partitions[_FAMILIES].max())
    if families == 1 and not _has_subfamilies(ladder.inner.d, items, partitions, seed):
        rungs = [_FAMILIES] * len(LEVELS)
    else:
        rungs = _notable_rungs(partitions)
    headline = _choose_headline(Clades(tree, items), ladder.evidence, partitions[rungs])

    def regroup(part: Ints) -> Hierarchy:
        again = ladder.climb(ladder.outer.build(items[part]), items[part], rungs[-1])
        return Hierarchy(again.tree, again.partitions[rungs])

    k = int(partitions[rungs[headline]].max())
    return Proposal(
        outer.method if families == k > 1 else inner.method,
        _explain(ladder, families, k, len(items) < len(scores)),
        k > 1 or len(items) < len(scores),
        items,
        Hierarchy(tree, partitions[rungs]),
        headline,
        regroup,
    )


def _has_subfamilies(d: Dissimilarity, items: Ints, partitions: Ints, seed: int) -> bool:
    if _pairs_together(partitions[_PRONOUNCED]) < 0.75 * _pairs_together(partitions[_FAMILIES]):
        return True
    return len(items) >= FEWEST_ITEMS and shows_groups(d.take(items.tolist()), seed=seed)


def _pairs_together(clusters: Ints) -> int:
    sizes = np.bincount(clusters)
    return int((sizes * (sizes - 1)).sum()) // 2


def _notable_rungs(partitions: Ints) -> list[int]:
    """The first partitions that each say something new, one for each level."""
    rungs = [_FAMILIES] if partitions[_FAMILIES].max() > 1 else []
    together = _pairs_together(partitions[_FAMILIES])
    for rung, clusters in enumerate(partitions):
        if _pairs_together(clusters) < (1 - _NOTABLE) * together:
            rungs.append(rung)
            together = _pairs_together(clusters)
    return (rungs + [max(rungs, default=_FAMILIES)] * len(LEVELS))[: len(LEVELS)]


def _choose_headline(clades: Clades, evidence: Evidence, partitions: Ints) -> int:
    """The level with the highest modularity."""
    weights = np.maximum(evidence.pairs**0.5 - 0.7, 0)
    across, degrees = clades.pair_sums(weights, np.ones(len(evidence.own)), clades.whole)
    gains = across - clades.side_totals(per_leaf=degrees).prod(axis=1) / degrees.sum()
    return int(np.argmax([gains[clades.cut_of(clusters)].sum() for clusters in partitions]))


def _explain(ladder: _Ladder, families: int, k: int, any_unrelated: bool) -> str:
    outer, inner = describe(ladder.outer.method), describe(ladder.inner.method)
    subject = "The related sequences" if any_unrelated else "The sequences"
    if k == 1:
        return f"{subject} are one family, with no clear groups within it."
    if families == 1:
        return f"{subject} are one family, which {inner} divides most clearly into {k:,} groups."
    found = f"{subject} form {families:,} families that are no more alike than chance, by {outer}"
    if k > families:
        return f"{found}, and within them {inner} finds {k:,} clearly separate groups."
    return f"{found}." if inner == outer else f"{found}; the tree within each is from {inner}."
