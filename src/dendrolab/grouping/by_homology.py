"""Groups in sequences: families by significance, then subfamilies within each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dendrolab.cluster.tree import Tree
from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.scores import Scores
from dendrolab.distance.evidence import Evidence, weigh_evidence
from dendrolab.grouping.clades import Clades
from dendrolab.grouping.families import cut_families, find_unrelated, modularities
from dendrolab.grouping.proposal import Proposal, undivided
from dendrolab.grouping.reasons import explain_families
from dendrolab.grouping.structure import shows_groups
from dendrolab.grouping.subfamilies import Split, split_families
from dendrolab.grouping.support import Hierarchy
from dendrolab.grouping.trees import FOR_FAMILIES, FOR_GROUPS, Merges, Recipe
from dendrolab.results import LEVELS, Fit
from dendrolab.validate.silhouette import silhouette_table


class _Steps(NamedTuple):
    """A ladder's first rung is the families, and each of `splits` divides the rung before it.

    `priority` lists the rungs in the order in which they get one of the levels.
    """

    splits: tuple[Split, ...]
    priority: tuple[int, ...]


_FAMILIES = 0
_FOR_SEVERAL = _Steps(
    (Split.REMOTE, Split.PRONOUNCED, Split.MAIN, Split.FINE, Split.FINEST), (0, 2, 1, 4, 3, 5)
)
_FOR_ONE = _Steps(
    (Split.REMOTE, Split.MAIN, Split.PRONOUNCED, Split.FINE, Split.FINEST), (2, 0, 1, 4, 3, 5)
)
# A set is read as one family, with some strays, if the largest holds this share of it.
_DOMINANT = 0.8
# A rung earns a level if it parts this share of the pairs that the level before holds together.
_NOTABLE = 0.05
_STRONG_SILHOUETTE = 0.7


@dataclass(frozen=True, eq=False, repr=False)
class _Ladder:
    """Ever finer partitions: families on the `outer` method's tree, the rest on the `inner`'s."""

    evidence: Evidence
    outer: Recipe
    inner: Recipe

    def climb(
        self, tree: Tree, items: Ints, splits: Sequence[Split], strictness: float = 1.0
    ) -> Hierarchy:
        """The families in `tree`, the outer method's for `items`, and a partition per split."""
        clades = Clades(tree, items)
        families = clades.clusters(cut_families(clades, self.evidence, strictness))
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
    clades = Clades(outer_tree, items)
    families = clades.clusters(cut_families(clades, ladder.evidence))
    largest = items[families == np.bincount(families).argmax()]
    is_one = len(largest) >= _DOMINANT * len(items)
    splits, priority = _FOR_ONE if is_one else _FOR_SEVERAL
    tree, partitions = ladder.climb(outer_tree, items, splits)
    if is_one and not shows_groups(ladder.inner.d, largest, seed=seed):
        rungs = [_FAMILIES] * len(LEVELS)
    else:
        rungs = _notable_rungs(partitions, priority)
    if is_one:
        # Of one family, the main divisions are the answer, not that a few strays lie outside it.
        merits = [-float(priority.index(rung)) for rung in rungs]
    else:
        merits = modularities(Clades(tree, items), ladder.evidence, partitions[rungs])
    headline = _choose_headline(ladder.inner.d.take(items.tolist()), partitions[rungs], merits)

    def regroup(part: Ints, strictness: float) -> Hierarchy:
        again = ladder.climb(ladder.outer.build(items[part]), items[part], splits, strictness)
        return Hierarchy(again.tree, again.partitions[rungs])

    clusters, outer, inner = partitions[rungs[headline]], ladder.outer.method, ladder.inner.method
    any_unrelated = len(items) < len(ladder.evidence.own)
    return Proposal(
        method=outer if clusters.max() == families.max() > 1 else inner,
        reason=explain_families(outer, inner, families, clusters, any_unrelated),
        has_groups=bool(clusters.max() > 1) or any_unrelated,
        items=items,
        found=Hierarchy(tree, partitions[rungs]),
        headline=headline,
        regroup=regroup,
    )


def _choose_headline(d: Dissimilarity, partitions: Ints, merits: list[float]) -> int:
    """The level of most merit, unless a finer one has tighter, far-apart clusters."""
    best = int(np.argmax(merits))
    widths = np.nan_to_num(silhouette_table(d, partitions[best:]).mean(axis=1))
    return best + int(widths.argmax()) if widths.max() > _STRONG_SILHOUETTE else best


def _notable_rungs(partitions: Ints, priority: tuple[int, ...]) -> list[int]:
    """One rung for each level: those that say something new, coarsest first."""
    rungs, before = [], partitions.shape[1] * (partitions.shape[1] - 1)
    for rung, sizes in enumerate(map(np.bincount, partitions)):
        together = int((sizes * (sizes - 1)).sum())
        if together < (1 - _NOTABLE) * before:
            rungs.append(rung)
            before = together
    rungs = sorted(sorted(rungs, key=priority.index)[: len(LEVELS)]) or [_FAMILIES]
    return (rungs + rungs[-1:] * len(LEVELS))[: len(LEVELS)]
