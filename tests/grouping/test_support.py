"""Sums over clades and overlaps between trees, against plain loops over sets."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from dendrolab.cluster.agglomerative import hclust
from dendrolab.grouping.clades import Clades
from dendrolab.grouping.support import Hierarchy, resample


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
    pairs, scale = random.random(190).astype(np.float32), random.random(20)
    items, tree = random.permutation(20)[:14], random_tree(14, random)
    clades = Clades(tree, items)
    across, around = clades.pair_sums(pairs, scale, clades.whole, cap=0.7)
    weights = np.minimum(squareform(pairs), 0.7) * np.outer(scale, scale)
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

    def regroup(items, _strictness):
        again = random_tree(len(items), random)
        repeats.append((items, again))
        return Hierarchy(again, again.cuts([3]))

    support = resample(Hierarchy(tree, tree.cuts([2])), regroup, seed=0, threads=1)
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
