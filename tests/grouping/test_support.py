"""Sums over clades and overlaps between trees, against plain loops over sets."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

from dendrolab.cluster.agglomerative import hclust
from dendrolab.grouping.clades import Clades, Weighing
from dendrolab.grouping.support import Hierarchy, resample
from dendrolab.grouping.tight_groups import _widths
from dendrolab.grouping.trees import prune_within


def random_tree(leaves, random):
    return hclust(random.random(leaves * (leaves - 1) // 2), "average")


def sides_of(tree, items):
    clades = [{item} for item in items.tolist()]
    for left, right in tree.children:
        clades.append(clades[left] | clades[right])
    return [(clades[left], clades[right]) for left, right in tree.children]


@pytest.mark.parametrize("seed", range(5))
def test_pair_sums(seed):
    random = np.random.default_rng(seed)
    pairs, (floors, scales) = random.random(190).astype(np.float32), random.random((2, 20))
    items, tree = random.permutation(20)[:14], random_tree(14, random)
    clades = Clades(tree, items)
    across, around = clades.pair_sums(pairs, clades.whole, Weighing(floors, scales, 0.7))
    weights = np.maximum(np.minimum(squareform(pairs), 0.7) - floors, 0) * scales
    weights += weights.T
    expected = [sum(weights[pair] for pair in product(*sides)) for sides in sides_of(tree, items)]
    assert across == pytest.approx(expected)
    assert around == pytest.approx(weights[np.ix_(items, items)].sum(axis=1))


@pytest.mark.parametrize("seed", range(5))
def test_the_best_cut_beats_every_other(seed):
    random = np.random.default_rng(seed)
    tree, gains = random_tree(9, random), random.normal(size=8)
    clades = Clades(tree, np.arange(9))
    masks = map(np.array, product([False, True], repeat=8))
    cuts = [mask for mask in masks if np.append([True] * 9, mask)[tree.children[mask]].all()]
    best = max(cuts, key=lambda mask: gains[mask].sum())
    assert clades.best_cut(gains, clades.whole).tolist() == best.tolist()
    assert clades.cut_of(clades.clusters(best)).tolist() == best.tolist()


def test_support_is_the_mean_overlap_with_each_repeat():
    random = np.random.default_rng(0)
    tree, repeats = random_tree(15, random), []

    def regroup(trial):
        again = random_tree(len(trial.items), random)
        repeats.append((trial.items, again))
        return Hierarchy(again, again.cuts([3]), np.zeros(1))

    found = Hierarchy(tree, tree.cuts([2]), np.zeros(1))
    support = resample(found, regroup, lambda *_: 0, seed=0, threads=1)
    for (left, right), found in zip(sides_of(tree, np.arange(15)), support.nodes, strict=True):
        overlaps = []
        for items, again in repeats:
            kept = (left | right) & set(items)
            if kept & left and kept & right:
                others = [a | b for a, b in sides_of(again, items)]
                overlaps.append(max((len(kept & c) - 1) / (len(kept | c) - 1) for c in others))
        assert found == pytest.approx(np.mean(overlaps))
    for item, found in enumerate(support.items[0]):
        overlaps = []
        for items, again in repeats:
            if item in items:
                first = tree.cut(2)[items] == tree.cut(2)[item]
                second = again.cut(3) == again.cut(3)[items == item]
                either = (first | second).sum() - 1
                overlaps.append(((first & second).sum() - 1) / either if either else 1)
        assert found == pytest.approx(np.mean(overlaps))


def test_the_headline_is_held_against_the_level_that_each_repeat_leads_with():
    tree = hclust(np.ones(66), "average")
    levels = np.array([np.arange(12) // 6, np.arange(12) // 3]) + 1

    def regroup(trial):
        merits = np.eye(2)[trial.turn % 2]
        return Hierarchy(tree.take(trial.items), levels[:, trial.items], merits)

    found = Hierarchy(tree, levels, np.array([1.0, 0]))
    support = resample(found, regroup, lambda one, _: one.merits.argmax(), seed=0, threads=1)
    assert support.headline == 0
    assert 0.6 < support.items[0].mean() < 0.8
    assert (support.items[1] == 1).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_silhouettes_of_nested_cuts_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    likeness, members = random.random(435).astype(np.float32), random.permutation(30)[:20]
    places = random.permutation(19)[:12]
    square = squareform(1 - likeness.astype(float))[np.ix_(members, members)]
    for cuts, width in list(enumerate(_widths(likeness, 30, members, places)))[1:]:
        clusters = np.searchsorted(np.sort(places[:cuts]), np.arange(20))
        assert width == pytest.approx(silhouette_score(square, clusters, metric="precomputed"))


@pytest.mark.parametrize("seed", range(3))
def test_pruning_to_all_groups_at_once_equals_pruning_to_each(seed):
    random = np.random.default_rng(seed)
    tree, groups = random_tree(30, random), random.permutation(30) % 4
    pairs, heights = prune_within(tree, groups)
    for group in range(4):
        expected = tree.take(np.flatnonzero(groups == group)).heights
        assert heights[groups[pairs[:, 0]] == group].tolist() == expected.tolist()
