"""Groups in sequences: families, their main divisions, and tight groups within those."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.kinship import Kinship
from dendrolab.core.results import LEVELS, Method
from dendrolab.core.tree import Tree
from dendrolab.grouping.clades import Clades, Weighing
from dendrolab.grouping.contest import Contest, leaders, with_votes
from dendrolab.grouping.divisions import (
    cut_divisions,
    modularity_gains,
    neighbour_weights,
    real_gaps,
)
from dendrolab.grouping.families import cut_families, find_unrelated
from dendrolab.grouping.headline import FINE, MEDIUM, most_trusted
from dendrolab.grouping.proposal import Proposal, Verdict
from dendrolab.grouping.reasons import explain_level
from dendrolab.grouping.support import Hierarchy, Trial
from dendrolab.grouping.tight_groups import cut_tight_groups
from dendrolab.grouping.trees import Merges, Recipe, prune_within
from dendrolab.parallel import parallel_map

# Where no tree finds divisions, the silhouette must still tell the trees apart.
_ANY_MODULARITY = 0.01
# Where the tight groups make the divisions needless, more neighbours may show broader ones.
_BROADER = 2.0


class _Divided(NamedTuple):
    """The three levels on one tree, and how well its divisions and tight groups hold."""

    hierarchy: Hierarchy
    score: float


def propose_by_homology(
    trees: Mapping[Method, Tree],
    dissimilarities: Mapping[str, Dissimilarity],
    kinship: Kinship,
    *,
    contest: Contest | None = None,
    threads: int | None,
) -> Proposal:
    """Let the trees compete twice: to find the families, and to divide them.

    With the result of a `contest` that was held elsewhere, only its two winners' trees are needed.
    """
    everyone = np.arange(len(kinship.own))

    def recipes(scores: Mapping[Method, float]) -> list[Recipe]:
        return [Recipe(method, dissimilarities[method.metric]) for method in leaders(scores)]

    def surplus(tree: Tree) -> float:
        return cut_families(Clades(tree, everyone), kinship)[1]

    for_families = dict(
        zip(trees, parallel_map(surplus, trees.values(), threads=threads), strict=True)
    )
    for_families = contest.families if contest else for_families
    outer = recipes(for_families)
    tree = trees[outer[0].method]
    items = everyone[~find_unrelated(Clades(tree, everyone), kinship)]
    if len(items) < 2:
        return _no_relatives(outer[0], tree, for_families)

    tree = tree.take(items.tolist())
    families = _families(tree, items, kinship, 1.0)
    votes, joins = neighbour_weights(kinship, items, families), Merges.between(tree, families)

    def divide(method: Method) -> _Divided:
        within = tree
        if method != outer[0].method:
            parts = [prune_within(trees[method].take(items.tolist()), families)]
            within = Recipe(method, dissimilarities[method.metric]).link(items, parts, joins)
        return _divide(within, items, families, votes, kinship)

    divided = dict(zip(trees, parallel_map(divide, trees, threads=threads), strict=True))
    for_groups = with_votes(
        {method: one.score for method, one in divided.items()},
        {method: one.hierarchy.partitions[MEDIUM] for method, one in divided.items()},
    )
    for_groups = contest.groups if contest else for_groups
    inner = recipes(for_groups)
    found, reach = divided[inner[0].method].hierarchy, 1.0
    wide_votes = neighbour_weights(kinship, items, families, _BROADER)
    broader = _divide(found.tree, items, families, wide_votes, kinship).hierarchy
    is_broader = contest.is_broader if contest else _adds_a_level(broader, found)
    if is_broader:
        found, reach = broader, _BROADER

    def regroup(trial: Trial) -> Hierarchy:
        some = items[trial.items]
        tree = outer[trial.turn % len(outer)].build(some)
        families = _families(tree, some, kinship, trial.strictness)
        recipe = inner[trial.turn % len(inner)]
        tree = recipe.build_within(some, families, Merges.between(tree, families))
        votes = neighbour_weights(kinship, some, families, reach)
        return _divide(tree, some, families, votes, kinship).hierarchy

    held = Contest(for_families, for_groups, is_broader)
    verdicts = judge(
        held, found.partitions, len(items) < len(everyone), kinship.likeness.min() == 1
    )
    return Proposal(items, found, verdicts, regroup, most_trusted, held)


def judge(
    contest: Contest, partitions: Ints, any_unrelated: bool, all_identical: bool
) -> list[Verdict]:
    """What to say of each level, should it lead."""
    verdicts, families = [], partitions[0]
    for level, clusters in enumerate(partitions):
        is_divided = clusters.max() > families.max() or families.max() == 1
        scores = contest.groups if is_divided else contest.families
        method = leaders(scores)[0]
        reason = explain_level(level, method, partitions, all_identical, any_unrelated)
        verdicts.append(Verdict(method, scores, bool(clusters.max() > 1) or any_unrelated, reason))
    return verdicts


def _families(tree: Tree, items: Ints, kinship: Kinship, strictness: float) -> Ints:
    clades = Clades(tree, items)
    return clades.clusters(cut_families(clades, kinship, strictness)[0])


def _divide(tree: Tree, items: Ints, families: Ints, votes: Weighing, kinship: Kinship) -> _Divided:
    """`families` must be clades of the tree."""
    clades = Clades(tree, items)
    real = real_gaps(clades, kinship, families)
    gains = modularity_gains(clades, kinship, families, votes)
    divisions = cut_divisions(clades, families, gains, real)
    tight, widths = cut_tight_groups(clades, kinship, families, divisions, real)
    partitions = np.array([families, clades.clusters(divisions), clades.clusters(tight)])
    modularities = np.array([gains[~cut].sum() for cut in (divisions, tight)])
    merits = np.append(0.0, modularities + widths)
    score = (max(modularities[0], 0) + _ANY_MODULARITY) * widths.mean()
    return _Divided(Hierarchy(tree, partitions, merits), float(score))


def _adds_a_level(broader: Hierarchy, usual: Hierarchy) -> bool:
    coarse, medium, fine = broader.partitions.max(axis=1)
    is_outdone = usual.merits[FINE] >= usual.merits[MEDIUM]
    return bool(is_outdone and coarse < medium < fine == usual.partitions[FINE].max())


def undivided(tree: Tree) -> Hierarchy:
    ones = np.ones((len(LEVELS), len(tree)), dtype=np.int64)
    return Hierarchy(tree, ones, np.zeros(len(LEVELS)))


def no_groups(scores: dict[Method, float]) -> Verdict:
    reason = "No sequence resembles another more than chance allows, so there are no groups."
    return Verdict(leaders(scores)[0], scores, False, reason)


def _no_relatives(recipe: Recipe, tree: Tree, scores: dict[Method, float]) -> Proposal:
    def regroup(trial: Trial) -> Hierarchy:
        return undivided(recipe.build(trial.items))

    verdicts = [no_groups(scores)] * len(LEVELS)
    return Proposal(np.arange(0), undivided(tree), verdicts, regroup, lambda *_: 0)
