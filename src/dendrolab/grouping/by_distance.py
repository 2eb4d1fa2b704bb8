"""Groups in any dissimilarity: the cuts of one tree that stand out."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from dendrolab.cluster.algorithms import Problem, solve
from dendrolab.cluster.tree import Tree
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import take_pairs
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.distance.features import metric_coordinates
from dendrolab.grouping.proposal import Proposal, undivided
from dendrolab.grouping.reasons import describe
from dendrolab.grouping.structure import FEWEST_ITEMS, shows_groups
from dendrolab.grouping.support import Hierarchy
from dendrolab.grouping.trees import FOR_GROUPS, Merges, Recipe, members_of
from dendrolab.results import LEVELS, Fit, Method
from dendrolab.validate.cluster_sums import cluster_sums
from dendrolab.validate.silhouette import silhouette_table

# Every k up to this is tried, and a few larger ones where the tree's heights jump.
_EVERY_K, _JUMPS = 30, 3
# Levels differ in their number of clusters by at least this factor, where the tree allows.
_LEVEL_SPACING = 1.4
_RESTARTS = 3


def propose_by_distance(
    fits: Sequence[Fit],
    dissimilarities: Mapping[str, Dissimilarity],
    *,
    features: Features | None,
    seed: int,
) -> Proposal:
    """Three cuts where the tree's heights jump; the silhouette helps to pick the headline."""
    fit = FOR_GROUPS.choose(fits)
    d = dissimilarities[fit.method.metric]
    everyone = np.arange(len(d))
    points = None if features is None else metric_coordinates(features, fit.method.metric)
    if fit.tree is None:
        build = _flat_builder(fit, d, points, seed)
        tree = _tree_around(d, everyone, fit.partition.clusters)
        ks, headline = _choose_levels(tree, d, fit.partition.k)
        basis = "its own clusters were kept, and Ward's linkage gives the tree within them"
    else:
        build, tree = Recipe(fit.method, d).build, fit.tree
        ks, headline = _choose_levels(tree, d, None)
        basis = "that cut best combines a high silhouette with a jump in the tree's heights"

    doubt = _why_no_groups(d, points, seed)
    if doubt:
        ks, headline = [1] * len(LEVELS), 0

    def regroup(items: Ints, _strictness: float) -> Hierarchy:
        again = build(items)
        return Hierarchy(again, again.cuts(min(k, len(items)) for k in ks))

    reason = doubt or (
        f"The items cluster more tightly than one cloud of the same spread would, and "
        f"{describe(fit.method)} divides them into {ks[headline]}: {basis}."
    )
    found = Hierarchy(tree, undivided(len(d)) if doubt else tree.cuts(ks))
    return Proposal(fit.method, reason, not doubt, everyone, found, headline, regroup)


def _why_no_groups(d: Dissimilarity, points: Floats | None, seed: int) -> str:
    if not d.values.any():
        return "All items are identical, so there are no groups to tell apart."
    if len(d) < FEWEST_ITEMS:
        return f"{len(d)} items are too few to tell groups from chance."
    if not shows_groups(d if points is None else points, np.arange(len(d)), seed=seed):
        return (
            "The items cluster no more tightly than one cloud of the same spread, so there are no "
            "groups; ask for k clusters to cut the tree regardless."
        )
    return ""


def _choose_levels(tree: Tree, d: Dissimilarity, headline: int | None) -> tuple[list[int], int]:
    """A rising k for each level, and which of them is the headline."""
    falling = tree.heights[::-1]
    # Identical items are never parted.
    most = min(int(np.count_nonzero(falling)) + 1, len(tree) // 2)
    ks = np.arange(2, max(most, 2) + 1)
    below = np.append(falling, 0)[ks - 1]
    jumps = falling[ks - 2] / (below + 1e-3 * falling[0] + 1e-300)
    # A cut among tied heights would be decided by the tie rule alone.
    by_jump = ks[np.argsort(-jumps, kind="stable")][: np.count_nonzero(jumps > 1)]
    if headline is None:
        tried = np.union1d(ks[:_EVERY_K], by_jump[:_JUMPS])
        widths = silhouette_table(d, tree.cuts(tried)).mean(axis=1)
        # The silhouette alone would stop at the first wide gap, however clear the later ones.
        headline = int(tried[np.argmax(widths * np.log(np.maximum(jumps[tried - 2], 1)))])
    chosen = [headline]
    for spacing in (_LEVEL_SPACING, 1.0):
        for k in by_jump.tolist():
            if len(chosen) < len(LEVELS) and all(
                max(k, other) > spacing * min(k, other) for other in chosen
            ):
                chosen.append(k)
    levels = sorted(chosen + [max(chosen)] * (len(LEVELS) - len(chosen)))
    return levels, levels.index(headline)


def _flat_builder(
    fit: Fit, d: Dissimilarity, points: Floats | None, seed: int
) -> Callable[[Ints], Tree]:
    """Repeats k-means or k-medoids on some of the items, and builds a tree around the result."""

    def build(items: Ints) -> Tree:
        ks = (min(fit.partition.k, len(items)),)
        rows = None if points is None else points[items]
        problem = Problem(d.take(items.tolist()), rows, ks, seed, _RESTARTS)
        return _tree_around(
            d, items, solve(problem, fit.method.algorithm, fit.method.linkage)[1][0]
        )

    return build


def _tree_around(d: Dissimilarity, items: Ints, clusters: Ints) -> Tree:
    """A tree of the items in which each cluster is a clade."""
    ward = Recipe(Method("", "hclust", "ward.D2"), d)
    spreads = cluster_sums(take_pairs(d.values, items), clusters[np.newaxis]).own[0]
    medoids = np.array([members[spreads[members].argmin()] for members in members_of(clusters)])
    if len(medoids) == 1:
        return ward.build(items)
    return ward.build_within(items, clusters, Merges.of(ward.build(items[medoids]), medoids))
