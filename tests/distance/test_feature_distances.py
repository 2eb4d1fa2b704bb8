"""Distances between the rows of a table, and the steps before them."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import rankdata, zscore

from dendrolab import hclust
from dendrolab.core.features import Features
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.preparation import prepare_features
from dendrolab.distance.registry import FEATURE_METRICS
from dendrolab.errors import InputError
from dendrolab.validate.agreement import adjusted_rand
from support import public_data

NA = np.nan
SCIPY_NAMES = {"manhattan": "cityblock", "pearson": "correlation", "spearman": "correlation"}


def table(values):
    values = np.array(values, dtype=float)
    ids = tuple(f"item{row}" for row in range(values.shape[0]))
    return Features(ids, tuple(f"gene{column}" for column in range(values.shape[1])), values)


@pytest.mark.parametrize(
    "metric", [m for m in FEATURE_METRICS if m not in ("braycurtis", "aitchison")]
)
@pytest.mark.parametrize("shape", [(2, 5), (17, 301), (257, 8), (1300, 9)])
def test_distances_equal_scipys(metric, shape):
    values = np.random.default_rng(0).normal(size=shape).round(1)
    rows = rankdata(values, axis=1) if metric == "spearman" else values
    expected = pdist(rows, SCIPY_NAMES.get(metric, metric))
    d = feature_dissimilarity(table(values), metric, threads=2)
    np.testing.assert_allclose(d.values, expected, rtol=1e-13, atol=1e-14)


@pytest.mark.parametrize(
    "metric", [m for m in FEATURE_METRICS if m not in ("braycurtis", "aitchison")]
)
def test_duplicates_are_at_exactly_zero(metric):
    values = np.tile(1e6 + np.random.default_rng(0).normal(size=33), (20, 1))
    assert not feature_dissimilarity(table(values), metric).values.any()


@pytest.mark.parametrize(("metric", "level"), [("pearson", 0.1), ("spearman", 0.1), ("cosine", 0)])
def test_rows_without_a_direction_are_far_from_the_rest_and_named(metric, level):
    d = feature_dissimilarity(table([[1, 2, 4], [level] * 3, [0] * 3]), metric)
    assert d.values == pytest.approx([1, 1, 0])
    assert "'item1', 'item2'" in d.notes[0]


def test_log_then_most_variable_then_zscore():
    values = np.array([[1000, 0, 1], [1100, 7, 3], [1200, 63, 15]])
    prepared = prepare_features(table(values), log=True, top_features=2, zscore=True)
    assert prepared.columns == ("gene1", "gene2")
    np.testing.assert_allclose(prepared.values, zscore(np.log2(1 + values[:, 1:]), ddof=1))
    assert len(prepared.notes) == 3


def test_a_constant_feature_scales_to_zero():
    prepared = prepare_features(table([[0.1, 1], [0.1, 2], [0.1, 3]]), zscore=True)
    assert prepared.values.tolist() == [[0, -1], [0, 0], [0, 1]]


def test_a_missing_value_comes_from_the_nearest_item_and_an_empty_feature_goes():
    features = table([[1, 1, 2, NA], [9, 9, 8, NA], [9, 8, NA, NA], [1, 2, 3, 5]])
    prepared = prepare_features(features)
    assert prepared.values[2].tolist() == [9, 8, 8]
    assert "'gene3'" in prepared.notes[0]
    assert "'item2'" in prepared.notes[1]
    assert np.isnan(features.values[2, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: feature_dissimilarity(table([[1], [NA]]), "cosine"),
            "'gene0' for 'item1' is miss",
        ),
        (lambda: feature_dissimilarity(table([[1], [2]]), "study"), "choose from euclidean"),
        (lambda: prepare_features(table([[1], [-2]]), log=True), "'item1' is negative"),
        (lambda: prepare_features(table([[1], [np.inf]])), "'item1' is infinite"),
        (lambda: prepare_features(table([[1], [2], [NA]])), "missing for 'item2'"),
        (lambda: prepare_features(table([[NA], [NA]])), "no feature has a value"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_two_groups_of_the_leukaemia_samples():
    path = public_data("expression/golub/expression.tsv.gz")
    samples = table(np.loadtxt(path, skiprows=1, usecols=range(1, 39)).T)
    path = public_data("expression/golub/samples.tsv")
    diagnoses = np.loadtxt(path, str, skiprows=1, usecols=1)
    d = feature_dissimilarity(samples, "euclidean")
    for linkage, expected in {"ward": 0.79, "complete": 0.50, "average": -0.03}.items():
        assert round(adjusted_rand(diagnoses, hclust(d, linkage).cut(2)), 2) == expected


def test_normalised_counts_group_by_kind_and_not_by_depth():
    random = np.random.default_rng(0)
    kinds, depths = np.arange(12) % 2, np.repeat([1, 8], 6)[:, None]
    means = random.lognormal(3, 2, 300) * random.lognormal(0, 0.4, (2, 300))
    counts = table(random.poisson(means[kinds] * depths).astype(float))
    raw, even = (prepare_features(counts, normalise=each, log=True) for each in (False, True))
    assert "--normalise" not in " ".join(even.notes)
    for prepared, truth in ((raw, depths[:, 0]), (even, kinds)):
        tree = hclust(feature_dissimilarity(prepared, "euclidean"), "ward.D2")
        assert adjusted_rand(truth, tree.cut(2)) == 1


def test_normalising_skips_missing_values_and_leaves_an_empty_item():
    values = np.array([[1, 1, 1], [4, np.nan, 4], [2, 2, 2], [0, 0, 0]])
    assert prepare_features(table(values), normalise=True).values.tolist() == [
        *[[2, 2, 2]] * 3,
        [0, 0, 0],
    ]
