"""The cut that best fits a few known labels. This is the only place where labels steer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import Answer, Fit, Grouping
from dendrolab.core.tree import Tree
from dendrolab.grouping.contest import leaders
from dendrolab.grouping.numbering import make_grouping
from dendrolab.grouping.reasons import describe
from dendrolab.grouping.recommend import REQUESTED, trees_of
from dendrolab.grouping.support import Hierarchy, Trial, resample
from dendrolab.grouping.trees import Recipe
from dendrolab.validate.agreement import adjusted_rand, f_measure, with_singletons
from dendrolab.validate.cluster_sums import cluster_sums

UNKNOWN = -1
_CUTS = 40
# The best of many cuts fits the guide partly by luck, so it must beat the best level by this over
# the root of the number of labels.
_LUCK = 0.3


def guided_answer(
    answer: Answer,
    fits: Sequence[Fit],
    dissimilarities: Mapping[str, Dissimilarity],
    guide: Mapping[str, str],
    *,
    min_size: int,
    seed: int,
    threads: int | None,
) -> Answer:
    """The answer with the level, or the cut of any tree, that fits the guide as its headline."""
    ids, numbers = answer.tree.ids, {name: n for n, name in enumerate(sorted(set(guide.values())))}
    known = np.array([numbers[guide[name]] if name in guide else UNKNOWN for name in ids])
    fit_of = {
        name: _fit(known, with_singletons(level.partition.clusters))
        for name, level in answer.levels.items()
    }
    best = max((answer.headline_level, *fit_of), key=fit_of.__getitem__)
    trees = trees_of(fits)
    cuts = {method: _best_cut(tree, known) for method, tree in trees.items()}
    scores = {method: _fit(known, clusters) for method, clusters in cuts.items()}
    fitting = f"The {len(guide):,} guide labels fit"
    if max(scores.values(), default=-1) <= fit_of[best] + _LUCK / np.sqrt(len(guide)):
        reason = f"{fitting} the {best} level best. Without them: {answer.reason}"
        return replace(answer, headline=answer.levels[best], headline_level=best, reason=reason)
    rivals = [Recipe(method, dissimilarities[method.space]) for method in leaders(scores)]
    winner = rivals[0].method
    groups = _supported(trees[winner], cuts[winner], rivals, known, min_size, seed, threads)
    reason = f"{fitting} a cut of {describe(winner)} best. Without them: {answer.reason}"
    return replace(answer, headline=groups, headline_level=REQUESTED, reason=reason)


def _fit(known: Ints, clusters: Ints) -> float:
    truth, found = known[known != UNKNOWN], clusters[known != UNKNOWN]
    return (f_measure(truth, found) + adjusted_rand(truth, found)) / 2 if len(truth) else 0.0


def _best_cut(tree: Tree, known: Ints) -> Ints:
    """Of cuts that fit equally, the middle one."""
    cuts = tree.cuts(np.unique(np.geomspace(1, len(tree), _CUTS).round().astype(np.int64)))
    fits = np.array([_fit(known, clusters) for clusters in cuts])
    tied = np.flatnonzero(fits == fits.max())
    return np.asarray(cuts[tied[(len(tied) - 1) // 2]])


def _supported(
    tree: Tree,
    clusters: Ints,
    rivals: Sequence[Recipe],
    known: Ints,
    min_size: int,
    seed: int,
    threads: int | None,
) -> Grouping:
    def regroup(trial: Trial) -> Hierarchy:
        again = rivals[trial.turn % len(rivals)].build(trial.items)
        return Hierarchy(again, _best_cut(again, known[trial.items])[np.newaxis], np.zeros(1))

    found = Hierarchy(tree, clusters[np.newaxis], np.zeros(1))
    support = resample(found, regroup, lambda *_: 0, seed=seed, threads=threads).items[0]
    spreads = cluster_sums(rivals[0].d.values, found.partitions).own[0]
    return make_grouping(tree.ids, clusters, support, spreads, min_size=min_size)
