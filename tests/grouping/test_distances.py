"""The answer for feature tables and plain distance matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from dendrolab.core.dissimilarity import as_dissimilarity
from dendrolab.core.results import Method
from dendrolab.grouping.structure import shows_groups
from dendrolab.validate.agreement import adjusted_rand

METHODS = [
    Method("euclidean", "hclust", "ward.D2"),
    Method("manhattan", "agnes", "average"),
    Method("euclidean", "diana"),
    Method("euclidean", "kmeans"),
    Method("manhattan", "kmedoids"),
]


def mixture(sizes, apart=9):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(truth), 8))
    return noise + apart * np.eye(8)[truth], truth + 1


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_every_method_finds_a_mixture(answer_for, method):
    points, truth = mixture((40, 30, 20, 15))
    answer = answer_for(points, [method])
    assert answer.has_groups
    assert answer.headline.partition.clusters.tolist() == truth.tolist()
    assert min(answer.headline.cluster_support.values()) > 0.9


def test_a_distance_matrix_is_enough(answer_for):
    points, truth = mixture((30, 20, 10))
    answer = answer_for(as_dissimilarity(pdist(points)))
    assert answer.headline.partition.clusters.tolist() == truth.tolist()


def test_many_small_groups_are_found(answer_for):
    random = np.random.default_rng(0)
    points = np.repeat(random.uniform(0, 50, (60, 6)), 4, axis=0) + random.normal(0, 0.3, (240, 6))
    assert adjusted_rand(np.arange(240) // 4, answer_for(points).headline.partition.clusters) == 1


@pytest.mark.parametrize("shape", [(12, 3), (40, 500), (150, 1), (150, 2), (400, 10)])
@pytest.mark.parametrize("kind", ["normal", "uniform"])
def test_one_cloud_has_no_groups(answer_for, shape, kind):
    points = getattr(np.random.default_rng(1), kind)(size=shape)
    answer = answer_for(points * np.linspace(1, 3, shape[1]))
    assert not answer.has_groups
    assert (answer.headline.partition.clusters == 1).all()


@pytest.mark.parametrize("values", [np.random.default_rng(0).random(780), np.ones(780), [0]])
def test_random_and_equal_distances_have_no_groups(answer_for, values):
    assert not answer_for(as_dissimilarity(values)).has_groups


def test_clusters_forced_on_a_cloud_get_low_support(answer_for):
    points, _ = mixture((100, 30), apart=20)
    answer = answer_for(points, k=4)
    real = answer.headline.partition.clusters[-1]
    support = dict(answer.headline.cluster_support)
    assert support.pop(real) == 1
    assert max(support.values()) < 0.6
    assert answer.node_support[-1] == 1
    assert np.nanmedian(answer.node_support) < 0.9


def test_the_representative_is_the_medoid(answer_for):
    points = np.array([[0.0], [1], [2], [3], [9], [100], [101], [103]])
    assert answer_for(points, k=2).headline.representatives == {1: "3", 2: "7"}


@given(
    rows=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), min_size=2, max_size=14),
    method=st.sampled_from(METHODS),
    share=st.floats(0, 1),
)
def test_ties_and_duplicates_still_give_k_clusters(answer_for, rows, method, share):
    k = max(1, round(share * len(rows)))
    assert answer_for(np.array(rows, dtype=float), [method], k=k).headline.partition.k == k


def test_a_dozen_points_can_show_groups(answer_for):
    points = np.random.default_rng(0).normal(size=(12, 1)) + np.repeat([[0], [8], [16]], 4, axis=0)
    assert answer_for(points).headline.partition.clusters.tolist() == sorted([1, 2, 3] * 4)


def test_no_level_is_decided_by_ties(answer_for):
    blocks = np.repeat([[0], [1], [2]], 6, axis=0)
    answer = answer_for(as_dissimilarity(1 + pdist(blocks, "hamming")))
    assert [level.partition.k for level in answer.levels.values()] == [3, 3, 3]


def test_heights_that_differ_by_rounding_count_as_tied(answer_for):
    blocks = np.repeat(np.arange(4)[:, np.newaxis], 9, axis=0)
    answer = answer_for(as_dissimilarity(0.1 + 0.7 * pdist(blocks, "hamming")))
    assert [level.partition.k for level in answer.levels.values()] == [4, 4, 4]
    equal = answer_for(as_dissimilarity(np.full(780, 0.3)))
    assert [level.partition.k for level in equal.levels.values()] == [1, 1, 1]


def test_skewed_clouds_seldom_show_groups():
    random = np.random.default_rng(2)
    clouds = [random.lognormal(size=shape) for shape in [(60, 3), (200, 10), (40, 300)] * 10]
    assert sum(shows_groups(cloud, seed=0) for cloud in clouds) <= 5


def test_a_far_outlier_neither_makes_nor_hides_groups(answer_for):
    outlier = np.full((1, 8), 200.0)
    assert not answer_for(np.vstack((mixture((60,))[0], outlier))).has_groups
    points, truth = mixture((40, 30, 20))
    clusters = answer_for(np.vstack((points, outlier))).headline.partition.clusters
    assert clusters.tolist() == [*truth, 4]


def test_a_rare_group_is_found(answer_for):
    points, truth = mixture((900, 12))
    assert answer_for(points).headline.partition.clusters.tolist() == truth.tolist()


def test_a_cloud_is_still_sliced_below_the_headline(answer_for):
    answer = answer_for(mixture((80,))[0])
    assert (answer.has_groups, answer.headline_level) == (False, "coarse")
    assert 1 < answer.levels["medium"].partition.k < answer.levels["fine"].partition.k
    assert max(answer.levels["fine"].cluster_support.values()) < 0.6


def test_a_dozen_points_show_groups_though_one_is_loose(answer_for):
    points = np.array([[0.1, 0.2, 1.3, -1.3, 5.7, 7.3, 8.4, 9.4, 16.9, 15.1, 15, 16.5]]).T
    assert answer_for(points).headline.partition.clusters.tolist() == sorted([1, 2, 3] * 4)
