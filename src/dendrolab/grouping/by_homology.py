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
from dendrolab.grouping.proposal import Proposal, describe, undivided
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

    def families(self, tree: Tree, items: Ints) -> Ints:
        """The families in `tree`, which is the outer method's for `items`."""
        clades = Clades(tree, items)
        return clades.clusters(cut_families(clades, self.evidence))

    def climb(self, tree: Tree, items: Ints, families: Ints, splits: Sequence[Split]) -> Hierarchy:
        """The `families` of the outer `tree`, and one more partition for each split."""
        if self.inner.method != self.outer.method:
            joins = Merges.of(tree, np.arange(len(items))).between(families)
            tree = self.inner.build_within(items, families, joins)
        finer = split_families(Clades(tree, items), self.evidence, families, splits)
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
    def regroup(items: Ints) -> Hierarchy:
        return Hierarchy(recipe.build(items), undivided(len(items)))

    found = Hierarchy(tree, undivided(len(tree)))
    return Proposal(recipe.method, reason, False, related, found, 0, regroup)


def _divide(ladder: _Ladder, outer_tree: Tree, items: Ints, seed: int) -> Proposal:
    families = ladder.families(outer_tree, items)
    largest = items[families == np.bincount(families).argmax()]
    is_one = len(largest) >= _DOMINANT * len(items)
    splits, priority = _FOR_ONE if is_one else _FOR_SEVERAL
    tree, partitions = ladder.climb(outer_tree, items, families, splits)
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

    def regroup(part: Ints) -> Hierarchy:
        rebuilt = ladder.outer.build(items[part])
        again = ladder.climb(rebuilt, items[part], ladder.families(rebuilt, items[part]), splits)
        return Hierarchy(again.tree, again.partitions[rungs])

    count, k = int(families.max()), int(partitions[rungs[headline]].max())
    any_unrelated = len(items) < len(ladder.evidence.own)
    return Proposal(
        method=(ladder.outer if count == k > 1 else ladder.inner).method,
        reason=_explain(ladder, families, partitions[rungs[headline]], any_unrelated),
        has_groups=k > 1 or any_unrelated,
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


def _explain(ladder: _Ladder, families: Ints, clusters: Ints, any_unrelated: bool) -> str:
    outer, inner = describe(ladder.outer.method), describe(ladder.inner.method)
    subject = "The related sequences" if any_unrelated else "The sequences"
    is_divided = clusters.max() > families.max()
    if (np.bincount(families) > 1).sum() <= 1:
        if is_divided:
            return f"{subject} are one family, which {inner} divides into {_count(clusters)}."
        return f"{subject} are one family, with no clear groups within it."
    count = (np.bincount(families) > 1).sum()
    found = f"{subject} form {count:,} families that are unrelated to each other (by {outer})"
    if is_divided:
        return f"{found}, which {inner} divides into {_count(clusters)}."
    return f"{found}." if inner == outer else f"{found}; within each, the tree is by {inner}."


def _count(clusters: Ints) -> str:
    sizes = np.bincount(clusters)
    groups, singles = (sizes > 1).sum(), (sizes == 1).sum()
    text = f"{groups:,} group{'s' * int(groups != 1)}"
    return (
        f"{text} and {singles:,} on {'its' if singles == 1 else 'their'} own" if singles else text
    )
