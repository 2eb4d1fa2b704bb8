"""Groups in any dissimilarity: the cuts of one tree that stand out."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from dendrolab.cluster.algorithms import Problem, solve
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import take_pairs
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.results import LEVELS, Fit, Method
from dendrolab.core.tree import Tree
from dendrolab.distance.features import metric_coordinates
from dendrolab.grouping.proposal import Proposal, Verdict
from dendrolab.grouping.reasons import describe
from dendrolab.grouping.structure import FEWEST_ITEMS, shows_groups
from dendrolab.grouping.support import Hierarchy, Trial
from dendrolab.grouping.trees import Merges, Recipe, members_of
from dendrolab.validate.cluster_sums import cluster_sums
from dendrolab.validate.silhouette import silhouette_table

# Every k up to this is tried, and a few larger ones where the tree's heights jump.
_EVERY_K, _JUMPS = 30, 3
# Levels differ in their number of clusters by at least this factor, where the tree allows.
_LEVEL_SPACING = 1.4
_RESTARTS = 3
# Heights that differ by less than this share of the tree's differ by rounding alone.
_TIED = 1e-6


def propose_by_distance(
    fits: Sequence[Fit],
    dissimilarities: Mapping[str, Dissimilarity],
    *,
    features: Features | None,
    seed: int,
) -> Proposal:
    """Three cuts where the tree's heights jump; the silhouette helps to pick the headline.

    With no groups, the headline is the whole set, and the finer levels are still its best cuts.
    """
    fit = min(fits, key=lambda fit: (fit.tree is None, fit.method.linkage != "ward.D2"))
    d = dissimilarities[fit.method.metric]
    everyone = np.arange(len(d))
    points = None if features is None else metric_coordinates(features, fit.method.metric)
    if fit.tree is None:
        build = _flat_builder(fit, d, points, seed)
        tree, given = _tree_around(d, everyone, fit.partition.clusters), fit.partition.k
    else:
        build, tree, given = Recipe(fit.method, d).build, fit.tree, None
    has_groups = shows_groups(d if points is None else points, everyone, seed=seed)
    ks, headline = _choose_levels(tree, d, given if has_groups else 1)

    def regroup(trial: Trial) -> Hierarchy:
        again = build(trial.items)
        return Hierarchy(again, again.cuts(min(k, len(again)) for k in ks), np.zeros(len(ks)))

    found = Hierarchy(tree, tree.cuts(ks), np.zeros(len(ks)))
    reason = _explain(fit.method, d, ks, headline)
    verdicts = [Verdict(fit.method, {}, ks[headline] > 1, reason)] * len(LEVELS)
    return Proposal(everyone, found, verdicts, regroup, lambda *_: headline)


def _explain(method: Method, d: Dissimilarity, ks: list[int], headline: int) -> str:
    if ks[headline] > 1:
        return (
            f"The items lie in separate clumps with few between them, and {describe(method)} "
            f"parts them most clearly into {ks[headline]:,} groups."
        )
    if not d.values.any():
        return "All items are identical, so there are no groups to tell apart."
    if len(d) < FEWEST_ITEMS:
        return f"{len(d)} items are too few to tell groups from chance."
    slices = " The medium and fine levels only slice it where the tree's branches are longest."
    return "The items form one cloud with no clear gap, so there are no groups." + (
        slices if ks[-1] > 1 else ""
    )


def _choose_levels(tree: Tree, d: Dissimilarity, headline: int | None) -> tuple[list[int], int]:
    """A rising k for each level, and which of them is the headline."""
    falling = tree.heights[::-1]
    ks = np.arange(2, len(tree) // 2 + 1)
    # A cut among tied heights would be decided by the tie rule alone.
    ks = ks[falling[ks - 2] > falling[ks - 1] + _TIED * falling[0]]
    jumps = np.log1p((falling[ks - 2] - falling[ks - 1]) / (falling[ks - 1] + 1e-3 * falling[0]))
    by_jump = np.argsort(-jumps, kind="stable")
    if headline is None and len(ks):
        tried = np.union1d(np.flatnonzero(ks <= _EVERY_K), by_jump[:_JUMPS])
        # The silhouette alone would stop at the first wide gap, however clear the later ones.
        merits = _separation(d, tree.cuts(ks[tried])) * jumps[tried]
        headline = int(ks[tried[merits.argmax()]])
    chosen = [headline or 1]
    for spacing in (_LEVEL_SPACING, 1.0):
        for k in ks[by_jump].tolist():
            if len(chosen) < len(LEVELS) and all(
                max(k, other) > spacing * min(k, other) for other in chosen
            ):
                chosen.append(k)
    levels = sorted(chosen + [max(chosen)] * (len(LEVELS) - len(chosen)))
    return levels, levels.index(chosen[0])


def _separation(d: Dissimilarity, partitions: Ints) -> Floats:
    """Mean silhouettes, or those outside the largest cluster if lower, as with a far outlier."""
    outside = np.array([clusters != np.bincount(clusters).argmax() for clusters in partitions])
    widths = silhouette_table(d, partitions)
    return np.asarray(np.minimum(widths.mean(axis=1), widths.mean(axis=1, where=outside)))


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
