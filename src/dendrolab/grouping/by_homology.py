"""Groups in sequences: families by significance, then subfamilies within each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import Fit
from dendrolab.core.scores import Scores
from dendrolab.core.tree import Tree
from dendrolab.distance.evidence import Evidence, weigh_evidence
from dendrolab.grouping import levels
from dendrolab.grouping.clades import Clades
from dendrolab.grouping.families import cut_families, find_unrelated, modularities
from dendrolab.grouping.proposal import Proposal, undivided
from dendrolab.grouping.reasons import explain_families
from dendrolab.grouping.structure import shows_groups
from dendrolab.grouping.subfamilies import Split, split_families
from dendrolab.grouping.support import Hierarchy
from dendrolab.grouping.trees import FOR_FAMILIES, FOR_GROUPS, Merges, Recipe
from dendrolab.validate.silhouette import silhouette_table

# A set is read as one family, with some strays, if the largest holds this share of it.
_DOMINANT = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class _Ladder:
    """Ever finer partitions: families on the `outer` method's tree, the rest on the `inner`'s."""

    evidence: Evidence
    outer: Recipe
    inner: Recipe

    def families(self, tree: Tree, items: Ints, strictness: float) -> Ints:
        """The families in `tree`, the outer method's for `items`."""
        clades = Clades(tree, items)
        return clades.clusters(cut_families(clades, self.evidence, strictness))

    def climb(
        self, tree: Tree, items: Ints, families: Ints, splits: Sequence[Split], strictness: float
    ) -> Hierarchy:
        """The `families` of that tree, and a partition per split."""
        if self.inner.method != self.outer.method:
            joins = Merges.of(tree, np.arange(len(items))).between(families)
            tree = self.inner.build_within(items, families, joins)
        finer = split_families(Clades(tree, items), self.evidence, families, splits, strictness)
        return Hierarchy(tree, np.array([families, *finer]))


def propose_by_homology(
    fits: Sequence[Fit], dissimilarities: Mapping[str, Dissimilarity], scores: Scores, *, seed: int
) -> Proposal:
    """Set aside the unrelated sequences and divide the rest. Some fit must have a tree."""
    outer, inner = FOR_FAMILIES.choose(fits), FOR_GROUPS.choose(fits)
    assert outer.tree is not None and inner.tree is not None
    recipes = (Recipe(fit.method, dissimilarities[fit.method.metric]) for fit in (outer, inner))
    ladder = _Ladder(weigh_evidence(scores), *recipes)
    everyone = np.arange(len(scores))
    if _all_identical(scores):
        reason = "All sequences are identical: one family, with no groups within it."
        return _no_groups(ladder.inner, inner.tree, everyone, reason)
    related = everyone[~find_unrelated(Clades(outer.tree, everyone), ladder.evidence)]
    if len(related) < 2:
        reason = "No sequence resembles another more than chance allows, so there are no groups."
        return _no_groups(ladder.inner, inner.tree, everyone[:0], reason)
    return _divide(ladder, outer.tree.take(related.tolist()), related, seed)


def _all_identical(scores: Scores) -> bool:
    if scores.sequences is not None:
        return len(set(scores.sequences.residues)) == 1
    own = scores.values if scores.self_scores is None else scores.self_scores
    return bool(0 < scores.values.min() >= own.max())


def _no_groups(recipe: Recipe, tree: Tree, related: Ints, reason: str) -> Proposal:
    def regroup(items: Ints, _strictness: float) -> Hierarchy:
        return Hierarchy(recipe.build(items), undivided(len(items)))

    found = Hierarchy(tree, undivided(len(tree)))
    return Proposal(recipe.method, reason, False, related, found, 0, regroup)


def _divide(ladder: _Ladder, outer_tree: Tree, items: Ints, seed: int) -> Proposal:
    families = ladder.families(outer_tree, items, 1.0)
    largest = items[families == np.bincount(families).argmax()]
    is_one = len(largest) >= _DOMINANT * len(items)
    splits = levels.FOR_ONE if is_one else levels.FOR_SEVERAL
    tree, partitions = ladder.climb(outer_tree, items, families, splits, 1.0)
    widths = silhouette_table(ladder.inner.d.take(items.tolist()), partitions).mean(axis=1)
    if is_one:
        is_divided = shows_groups(ladder.inner.d, largest, seed=seed)
        rungs, best = levels.of_one_family(partitions, widths, is_divided)
    else:
        merits = modularities(Clades(tree, items), ladder.evidence, partitions)
        rungs, best = levels.of_several_families(partitions, widths, merits)

    def regroup(part: Ints, strictness: float) -> Hierarchy:
        some = items[part]
        rebuilt = ladder.outer.build(some)
        found = ladder.families(rebuilt, some, strictness)
        again = ladder.climb(rebuilt, some, found, splits, strictness)
        return Hierarchy(again.tree, again.partitions[rungs])

    clusters, outer, inner = partitions[best], ladder.outer.method, ladder.inner.method
    any_unrelated = len(items) < len(ladder.evidence.own)
    return Proposal(
        method=outer if clusters.max() == families.max() > 1 else inner,
        reason=explain_families(outer, inner, families, clusters, any_unrelated),
        has_groups=bool(clusters.max() > 1) or any_unrelated,
        items=items,
        found=Hierarchy(tree, partitions[rungs]),
        headline=rungs.index(best),
        regroup=regroup,
    )
