"""Each measure against scikit-learn, SciPy or its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

from dendrolab import Dissimilarity, Partition, diana, hclust
from dendrolab.core.dissimilarity import as_dissimilarity
from dendrolab.errors import InputError
from dendrolab.io.newick import read_newick
from dendrolab.validate import agreement
from dendrolab.validate.cluster_sums import within_spread
from dendrolab.validate.cophenetic import cophenetic_correlation
from dendrolab.validate.diameters import diameters
from dendrolab.validate.embedding import principal_coordinates
from dendrolab.validate.silhouette import silhouette_table, silhouettes, silhouettes_from_points
from dendrolab.validate.tree_comparison import TreeComparison, compare_trees


def cloud(items, dimensions=3, seed=0):
    return np.random.default_rng(seed).normal(size=(items, dimensions))


@given(st.lists(st.tuples(st.integers(-2, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_agreement_equals_scikit_learns(pairs):
    truth, found = np.array(pairs).T
    expected = metrics.adjusted_rand_score(truth, found)
    assert agreement.adjusted_rand(truth, found) == pytest.approx(expected)
    expected = metrics.normalized_mutual_info_score(truth, found)
    assert agreement.normalised_mutual_information(truth, found) == pytest.approx(expected)


def test_adjusted_rand_does_not_overflow():
    truth, found = np.arange(300_000) % 2, np.arange(300_000) % 4
    expected = metrics.adjusted_rand_score(truth, found)
    assert agreement.adjusted_rand(truth, found) == pytest.approx(expected)


def test_f_weights_each_class_by_its_size():
    found = agreement.f_measure([1, 1, 1, 1, 2, 2], [1, 1, 1, 2, 2, 2])
    assert found == pytest.approx((4 * 6 / 7 + 2 * 4 / 5) / 6)


def test_only_labelled_items_count_and_unassigned_ones_stand_alone():
    partition = Partition(tuple("abcde"), np.array([1, 1, 0, 0, 1]))
    labels = {"kind": {"a": "x", "b": "x", "c": "y", "d": "z", "other": "x"}, "empty": {}}
    scores = agreement.agreement_with_labels(partition, labels)
    assert scores == pytest.approx({"ari.kind": 1, "nmi.kind": 1, "f.kind": 1})


def test_agreement_matrix():
    rows = ([1, 1, 0, 0], [5, 5, 2, 3], [1, 1, 1, 1])
    matrix = agreement.agreement_matrix([Partition(tuple("abcd"), np.array(row)) for row in rows])
    assert matrix.tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(("items", "clusters"), [(5, 3), (600, 4), (1500, 1400)])
def test_silhouettes_equal_scikit_learns(items, clusters):
    points = cloud(items)
    groups = 7 * np.random.default_rng(1).integers(-1, clusters - 1, items)
    expected = metrics.silhouette_samples(squareform(pdist(points)), groups, metric="precomputed")
    np.testing.assert_allclose(silhouettes(pdist(points), groups), expected, atol=1e-12)
    np.testing.assert_allclose(silhouettes_from_points(points, groups), expected, atol=1e-12)


def test_silhouettes_of_one_cluster_are_undefined_and_of_duplicates_zero():
    assert np.isnan(silhouettes([1, 2, 3], [1, 1, 1])).all()
    assert silhouettes([0] * 6, [1, 1, 2, 2]).tolist() == [0] * 4


def test_partitions_that_are_not_nested_are_measured_together():
    points = cloud(80)
    d = as_dissimilarity(pdist(points))
    partitions = np.array([np.random.default_rng(k).integers(0, k, 80) for k in (2, 3, 9)])
    widths, wss = silhouette_table(d, partitions), within_spread(d.values, partitions, squared=True)
    for row, groups in enumerate(partitions):
        parts = [points[groups == group] for group in np.unique(groups)]
        assert widths[row] == pytest.approx(metrics.silhouette_samples(points, groups))
        assert wss[row] == pytest.approx(sum(part.var(axis=0).sum() * len(part) for part in parts))
        assert diameters(d, groups).tolist() == [pdist(part).max(initial=0) for part in parts]


@pytest.mark.parametrize("build", [diana, hclust, lambda d: hclust(d, "single")])
def test_cophenetic_correlation_equals_scipys(build):
    d = pdist(cloud(200)) + 1000
    tree = build(d)
    assert cophenetic_correlation(tree, d) == pytest.approx(cophenet(tree.linkage_matrix, d)[0])


def test_a_flat_tree_or_matrix_has_no_cophenetic_correlation():
    flat = np.full(45, 0.7)
    assert np.isnan(cophenetic_correlation(hclust(flat, "ward"), flat))
    assert np.isnan(cophenetic_correlation(hclust([1, 1, 2], "single"), [1, 1, 2]))


@pytest.mark.parametrize("items", [30, 900])
def test_principal_coordinates_recover_euclidean_points(items):
    d = as_dissimilarity(pdist(cloud(items) * [5, 2, 1]))
    points = principal_coordinates(d, 5)
    np.testing.assert_allclose(pdist(points), d.values, atol=1e-9)
    assert (np.diff(points.std(axis=0)) <= 0).all()
    assert not points[:, 3:].any()


def test_principal_coordinates_of_two_items_and_of_identical_ones():
    assert pdist(principal_coordinates(as_dissimilarity([3]), 2)) == pytest.approx(3)
    assert not principal_coordinates(as_dissimilarity([0, 0, 0]), 2).any()


def clades(tree, among):
    members = [frozenset([name]) & among for name in tree.ids]
    for left, right in tree.children:
        members.append(members[left] | members[right])
    return {clade for clade in members if len(clade) > 1}


@given(st.integers(0, 999))
def test_comparison_on_common_leaves_equals_the_definitions(seed):
    points, rng = cloud(20, seed=seed), np.random.default_rng(seed)
    d = Dissimilarity(tuple(f"item {item}" for item in range(20)), pdist(points))
    a, b = hclust(d.take(rng.permutation(20)[:16])), diana(d.take(rng.permutation(20)[:15]))
    common = sorted(set(a.ids) & set(b.ids))
    heights = []
    for tree in (a, b):
        items = [tree.ids.index(name) for name in common]
        heights.append(squareform(squareform(cophenet(tree.linkage_matrix))[np.ix_(items, items)]))
    different = len(clades(a, set(common)) ^ clades(b, set(common)))
    assert compare_trees(a, b) == TreeComparison(
        len(common),
        different,
        different / (2 * len(common) - 4),
        pytest.approx(np.corrcoef(heights)[0, 1]),
    )


def test_trees_without_common_leaves_are_refused():
    with pytest.raises(InputError, match="fewer than two leaves"):
        compare_trees(read_newick("(a,b);"), read_newick("(a,c);"))
