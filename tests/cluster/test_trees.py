"""Trees and their cuts, against SciPy and against what must hold of any tree."""

import doctest

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from dendrolab import Dissimilarity, Tree, agnes, diana, hclust
from dendrolab.cluster import agglomerative, divisive
from dendrolab.cluster.registry import LINKAGES
from dendrolab.core.identifiers import numbered_ids
from dendrolab.errors import InputError
from dendrolab.io.newick import read_newick
from dendrolab.validate.tree_comparison import compare_trees

D = [1, 2, 3, 1.5, 2.7, 0.15]

tied_matrices = st.integers(2, 14).flatmap(
    lambda items: st.lists(
        st.sampled_from([0, -0.0, 0.1, 0.2, 0.3, 0.7, 1]),
        min_size=items * (items - 1) // 2,
        max_size=items * (items - 1) // 2,
    )
)


def all_trees(d):
    return [diana(d), *(build(d, linkage) for build in (hclust, agnes) for linkage in LINKAGES)]


def plain_diana(square):
    """The diameters of the clusters that the textbook's method splits."""
    diameters, pending = [], [list(range(len(square)))]
    while pending:
        rest = pending.pop()
        block = square[np.ix_(rest, rest)]
        diameters.append(block.max())
        splinter = [rest.pop(block.sum(axis=1).argmax())]
        while len(rest) > 1:
            to_rest = square[np.ix_(rest, rest)].sum(axis=1) / (len(rest) - 1)
            gains = to_rest - square[np.ix_(rest, splinter)].mean(axis=1)
            if gains.max() <= 0:
                break
            splinter.append(rest.pop(gains.argmax()))
        pending += [part for part in (rest, splinter) if len(part) > 1]
    return diameters


@pytest.mark.parametrize("build", [hclust, agnes])
@pytest.mark.parametrize("linkage", ["ward", "complete", "single", "average", "weighted"])
def test_without_ties_the_tree_is_scipys(build, linkage):
    d = pdist(np.random.default_rng(0).normal(size=(700, 4)))
    np.testing.assert_allclose(build(d, linkage).linkage_matrix, hierarchy.linkage(d, linkage))


@pytest.mark.parametrize("outlier", [1, 1e30])
def test_diana_follows_the_textbook_even_when_an_outlier_swamps_the_sums(outlier):
    points = np.random.default_rng(0).normal(size=(700, 3))
    points[5] *= outlier
    tree = diana(pdist(points))
    assert sorted(tree.heights) == sorted(plain_diana(squareform(pdist(points))))


def test_hclust_takes_the_first_tied_pair_and_agnes_the_last():
    assert hclust([1, 1, 1], "average").children[0].tolist() == [0, 1]
    assert agnes([1, 1, 1], "average").children[0].tolist() == [1, 2]


@given(tied_matrices)
def test_any_tree_is_valid_and_cuts_into_exactly_k(values):
    d = np.array(values, dtype=float)
    for tree in all_trees(d):
        assert hierarchy.is_valid_linkage(tree.linkage_matrix, throw=True)
        assert (np.diff(tree.heights) >= 0).all()
        np.testing.assert_array_equal(tree.leaf_order, hierarchy.leaves_list(tree.linkage_matrix))
        for k in range(1, len(tree) + 1):
            assert list(dict.fromkeys(tree.cut(k))) == list(range(1, k + 1))
    assert d.tolist() == values


def test_float32_values_give_the_tree_of_the_same_numbers_in_float64():
    values = np.random.default_rng(0).integers(1, 50, 300 * 299 // 2).astype(np.float32) / 7
    narrow = Dissimilarity([f"{item:03}" for item in range(300)], values)
    for first, second in zip(all_trees(narrow), all_trees(values.astype(float)), strict=True):
        np.testing.assert_array_equal(first.linkage_matrix, second.linkage_matrix)


def test_coefficient():
    assert hclust([1, 2, 3], "complete").coefficient == pytest.approx((2 / 3 + 2 / 3 + 0) / 3)
    assert np.isnan(hclust([0, 0, 0]).coefficient)


def test_a_cut_at_a_height_keeps_the_merges_at_that_height():
    tree = hclust(D, "complete")
    assert [tree.cut_at(height).max() for height in (-1, 0.15, 0.99, 1, 3, 9)] == [4, 3, 3, 2, 1, 1]


@given(tied_matrices, st.randoms())
def test_pruning_keeps_the_heights_at_which_leaves_join(values, random):
    tree = hclust(values, "average")
    chosen = random.sample(range(len(tree)), random.randint(2, len(tree)))
    pruned = tree.take(chosen)
    assert pruned.ids == tuple(tree.ids[item] for item in chosen)
    expected = squareform(hierarchy.cophenet(tree.linkage_matrix))[np.ix_(chosen, chosen)]
    np.testing.assert_array_equal(squareform(hierarchy.cophenet(pruned.linkage_matrix)), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hclust(D, "ward.D"), "unknown linkage 'ward.D'; choose from ward.D2"),
        (lambda: hclust(D).cut(5), "cannot make 5 clusters of 4 items"),
        (lambda: hclust(D).cut(0), "cannot make 0 clusters"),
        (lambda: hclust(D).take([1, 1]), "at least two leaves"),
        (lambda: diana([1, np.nan, 2]), "finite"),
        (lambda: hclust([1e200, 2e200, 3e200], "ward"), "too large"),
        (lambda: agnes([1e200, 2e200, 3e200], "ward"), "too large"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("module", [agglomerative, divisive])
def test_docstring_examples(module):
    assert doctest.testmod(module) == (0, 1)


def test_pitfall_08_a_square_matrix_is_not_read_as_coordinates():
    assert hclust(squareform(D), "complete").heights.tolist() == [0.15, 1, 3]


@pytest.mark.parametrize("build", [hclust, agnes])
@pytest.mark.parametrize("spelling", ["ward", "ward.D2"])
def test_pitfall_10_ward_means_ward_d2(build, spelling):
    assert build(D, spelling).heights == pytest.approx([0.15, 1, 3.280053], abs=1e-6)


def test_pitfall_11_a_cut_among_ties_gives_k_clusters_and_is_flagged():
    tree = hclust([0.1] + [1] * 9, "average")
    assert [len(set(tree.cut(k))) for k in range(1, 6)] == [1, 2, 3, 4, 5]
    assert [tree.cut_is_tied(k) for k in range(1, 6)] == [False, True, True, False, False]
    assert hclust([1, 2, 3], "average").cuts([2, 3]).tolist() == [[1, 1, 2], [1, 2, 3]]


@pytest.mark.parametrize("items", [2_000, 50_000])
def test_pitfall_13_deep_trees_do_not_overflow_the_stack(items):
    places = np.arange(items, dtype=float) ** 2
    if items <= 2_000:
        tree = hclust(pdist(places[:, np.newaxis]), "single")
    else:
        joins = np.arange(items - 1)
        tree = Tree.from_joins(numbered_ids(items), np.arange(items), np.diff(places), joins)
    assert tree.leaf_order.tolist() == [*range(items - 1, 1, -1), 0, 1]
    assert tree.cut(3).tolist() == [1] * (items - 2) + [2, 3]
    again = read_newick(tree.newick())
    np.testing.assert_allclose(again.heights, tree.heights)
    sample = again.take(range(0, items, items // 1_000))
    assert compare_trees(tree, sample).robinson_foulds == 0
