"""Whole fits: curves against R, the k that they pick, k-means, k-medoids and awkward inputs."""

import pickle
import subprocess
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from dendrolab.cluster.kmedoids import kmedoids
from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.dissimilarity import as_dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import Method
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.errors import InputError
from dendrolab.validate.agreement import adjusted_rand
from dendrolab.validate.curves import elbow
from dendrolab.validate.fit import fit_methods
from dendrolab.validate.gap import first_se_max
from dendrolab.validate.silhouette import silhouettes
from support import program, public_data

WARD = Method("euclidean", "hclust", "ward.D2")
KMEANS = Method("euclidean", "kmeans")
ON_DISTANCES = [
    WARD,
    Method("euclidean", "agnes", "average"),
    Method("euclidean", "diana"),
    Method("euclidean", "kmedoids"),
]
D = as_dissimilarity([1, 2, 3, 1.5, 2.7, 0.15])

R_GAP = """
x <- as.matrix(read.table("points.txt"))
ward <- function(x, k) list(cluster = cutree(hclust(dist(x), "ward.D2"), k))
set.seed(1)
write.table(cluster::clusGap(x, ward, 6, B = 100)$Tab, "gap.txt", row.names = FALSE)
"""


def fit_method(d, method, **options):
    return fit_methods(d, [method], **options)[0]


def table(values):
    values = np.array(values, dtype=float)
    features = Features(numbered_ids(len(values)), numbered_ids(values.shape[1]), values)
    return feature_dissimilarity(features, "euclidean"), features


def four_groups(items):
    truth = np.arange(items) % 4
    return truth, np.random.default_rng(0).normal(size=(items, 6)) + 12 * np.eye(6)[truth]


def assert_gap_within_sampling_error(curves, gap, error):
    # Each gap is a mean of 100 references, so the two differ with a deviation of error / 7.
    assert (abs(curves.gap - gap) < 4 * error / 7).all()
    np.testing.assert_allclose(curves.gap_se, error, rtol=0.4)


@pytest.mark.parametrize(
    ("name", "matrix", "k"),
    [("abc", "ABC_fam", 4), ("h1", "H1_seqs", 3), ("cytc", "citocromeC_fam", 2)],
)
def test_the_studys_curves(name, matrix, k):
    path = public_data(f"study/matrices/{matrix}_dist_matrix.tsv")
    d, rows = table(np.loadtxt(path, skiprows=1, usecols=range(1, 101)))
    methods = [Method("euclidean", "hclust", linkage) for linkage in DEFAULT_LINKAGES]
    fits = fit_methods(d, methods, features=rows, max_k=6, references=100)
    path = public_data(f"study/reference/{name}.curves.tsv")
    references = np.loadtxt(path, skiprows=1, usecols=range(2, 7)).reshape(4, 6, 5)
    for fit, reference in zip(fits, references, strict=True):
        ours = np.column_stack((fit.curves.wss, fit.curves.silhouette, fit.curves.log_w))
        np.testing.assert_allclose(np.nan_to_num(ours), reference[:, :3], rtol=0, atol=1e-9)
        assert_gap_within_sampling_error(fit.curves, reference[:, 3], reference[:, 4])
    assert fits[0].curves.k_silhouette == k


def test_the_gap_on_features_agrees_with_clusgap(tmp_path):
    points = four_groups(120)[1] @ np.random.default_rng(1).normal(size=(6, 6))
    np.savetxt(tmp_path / "points.txt", points)
    (tmp_path / "gap.R").write_text(R_GAP)
    subprocess.run([program("Rscript"), "gap.R"], cwd=tmp_path, check=True)
    log_w, _, gap, error = np.loadtxt(tmp_path / "gap.txt", skiprows=1).T
    d, features = table(points)
    curves = fit_methods(d, [WARD], features=features, max_k=6, references=100)[0].curves
    np.testing.assert_allclose(curves.log_w, log_w, atol=1e-9)
    assert_gap_within_sampling_error(curves, gap, error)


def test_every_algorithm_and_curve_finds_four_clear_groups():
    truth, points = four_groups(80)
    d, features = table(points)
    fits = fit_methods(d, [*ON_DISTANCES, KMEANS], features=features, max_k=8, references=10)
    for fit in [*fits, *fit_methods(d, ON_DISTANCES, max_k=8, references=10)]:
        assert (fit.curves.k_elbow, fit.curves.k_silhouette, fit.curves.k_gap) == (4, 4, 4)
        np.testing.assert_array_equal(fit.partition.clusters, truth + 1)
        assert fit.silhouettes.mean() == pytest.approx(fit.curves.silhouette[3])
        assert len(fit.diameters) == 4
        assert np.isnan(fit.cophenetic) == (fit.tree is None)


@pytest.mark.parametrize("dimensions", [2, 200])
def test_the_gap_finds_no_groups_in_noise(dimensions):
    d, _ = table(np.random.default_rng(0).random((500, dimensions)))
    assert fit_method(d, WARD).curves.k_gap == 1


def test_a_large_set_is_sampled_alike_on_any_number_of_threads():
    d, _ = table(four_groups(1100)[1])
    one, two = (fit_methods(d, ON_DISTANCES[:3], references=3, threads=count) for count in (1, 2))
    assert [pickle.dumps(fit.curves) for fit in one] == [pickle.dumps(fit.curves) for fit in two]
    assert "sample of 1,000 items" in one[0].curves.gap_embedding
    assert one[0].curves.k_gap == 4


def test_a_method_fits_the_same_alone_as_in_company():
    d, _ = table(four_groups(30)[1])
    for fit in fit_methods(d, ON_DISTANCES):
        np.testing.assert_array_equal(fit.curves.gap, fit_method(d, fit.method).curves.gap)


@pytest.mark.parametrize("k", [1, 2, 9, 12])
def test_a_requested_k_holds_even_beyond_the_curves(k):
    d, features = table(four_groups(12)[1])
    methods = [*ON_DISTANCES, KMEANS]
    for fit in fit_methods(d, methods, features=features, k=k, max_k=3, references=2):
        assert fit.partition.numbers == list(range(1, k + 1))
        assert fit.curves.k.tolist() == [1, 2, 3]
        np.testing.assert_allclose(fit.silhouettes, silhouettes(d, fit.partition.clusters))


@pytest.mark.parametrize(("height", "diameters"), [(0.5, [0, 0, 0.15]), (0.1, [0] * 4)])
def test_a_cut_at_a_height(height, diameters):
    assert fit_method(D, WARD, height=height).diameters.tolist() == diameters


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("points", "k"),
    [
        ([[0], [1]], 1),
        ([[0], [0]], 1),
        ([[0.7]] * 9, 1),
        (np.eye(9) * 0.7, 1),
        ([[0, 0], [0, 1], [1, 0]] * 5, 3),
    ],
    ids=["two", "two alike", "all alike", "all equally far", "duplicates"],
)
def test_degenerate_sets(points, k):
    d, features = table(points)
    fits = fit_methods(d, [*ON_DISTANCES, KMEANS], features=features, references=5)
    for fit in [*fits, *fit_methods(d, ON_DISTANCES)]:
        assert (fit.partition.k, fit.curves.k_elbow, fit.curves.k_gap) == (k, k, k)
        assert not np.isinf([fit.curves.gap, fit.curves.log_w, fit.curves.gap_se]).any()


def test_the_rules_that_pick_k():
    assert elbow(np.array([100, 60, 20, 18, 16, 14.0])) == 3
    gap = np.array([0.1, 0.45, 0.5, 0.4, 0.9])
    assert first_se_max(gap, np.full(5, 0.01)) == 3
    assert first_se_max(gap, np.full(5, 0.1)) == 2
    assert first_se_max(np.sort(gap), np.full(5, 0.01)) == 5


def test_kmeans_starts_from_named_items_and_stops_at_its_cap():
    d, features = table([[0, 0], [0, 1], [9, 0], [9, 1]])
    for start, clusters in {("1", "2"): [1, 2, 1, 2], ("1", "3"): [1, 1, 2, 2]}.items():
        fit = fit_method(d, KMEANS, features=features, start=start)
        assert fit.partition.clusters.tolist() == clusters
    d, features = table(np.arange(20)[:, np.newaxis])
    options = {"features": features, "start": ("1", "2"), "max_k": 2}
    stopped, finished = (fit_method(d, KMEANS, max_iterations=cap, **options) for cap in (1, 50))
    assert stopped.curves.wss[1] > finished.curves.wss[1]


def test_kmeans_from_random_starts():
    truth, points = four_groups(40)
    d, features = table(points)
    fit = fit_method(d, KMEANS, features=features, start="random", k=4, max_k=1)
    assert adjusted_rand(truth, fit.partition.clusters) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": None}, "kmeans needs a feature table"),
        ({"start": ("1", "x")}, "cannot start from 'x'"),
        ({"start": ("1", "2")}, "must start from items that differ"),
        ({"start": ("1", "3"), "k": 3}, "needs 3 items to start from, but 2"),
        ({"start": "far"}, "unknown k-means start"),
        ({"k": 5}, "cannot make 5 clusters of 4 items"),
    ],
)
def test_impossible_requests_are_named(options, message):
    d, features = table([[0], [0], [1], [2]])
    with pytest.raises(InputError, match=message):
        fit_method(d, KMEANS, **{"features": features, **options})


@pytest.mark.parametrize("seed", range(5))
def test_no_swap_improves_kmedoids(seed):
    d = as_dissimilarity(np.random.default_rng(seed).random(40 * 39 // 2))
    square = squareform(d.values)
    clusters = kmedoids(d, 4, seed=seed, restarts=1, max_iterations=99)
    members = [np.flatnonzero(clusters == cluster) for cluster in range(4)]
    medoids = [part[square[np.ix_(part, part)].sum(axis=0).argmin()] for part in members]
    total = square[medoids].min(axis=0).sum()
    for slot, item in product(range(4), range(40)):
        swapped = [*medoids[:slot], item, *medoids[slot + 1 :]]
        assert square[swapped].min(axis=0).sum() >= total - 1e-9


def test_pitfall_08_curves_are_of_the_dissimilarities_not_of_their_rows():
    assert fit_method(D, WARD).curves.silhouette[1:] == pytest.approx([0.746, 0.461], abs=5e-4)


def test_pitfall_09_the_gap_states_its_embedding_and_null_model():
    curves = fit_method(D, WARD).curves
    assert "principal coordinates" in curves.gap_embedding
    assert "uniform references" in curves.gap_embedding
    assert np.isfinite(curves.gap).all()
