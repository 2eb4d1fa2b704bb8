"""The numerical steps against plain definitions, and the defaults on simulated cells."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from simulated_cells import counts_of, simulate_counts

from dendrolab.cells.checks import check_cell_count, check_fits_in_memory
from dendrolab.cells.components import principal_components
from dendrolab.cells.expression import express, standardise
from dendrolab.cells.markers import find_markers
from dendrolab.cells.neighbours import find_neighbours, shared_neighbour_graph
from dendrolab.cells.report.maps import label_spots
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.tsne import NEIGHBOURS, tsne
from dendrolab.cells.variable_genes import select_genes
from dendrolab.errors import InputError, TooLargeError


def test_size_factors_divide_genes_and_spike_ins_use_their_own():
    counts = counts_of([[2, 6], [10, 30]], np.array([1.0, 3.0]), Type=("other", "spike"))
    values = express(counts, ncells=0).unlogged().toarray()
    assert values == pytest.approx(np.array([[2, 2], [10, 10]]))


def test_without_size_factors_the_kept_genes_sum_to_ten_thousand():
    kinds = ("Gene Expression",) * 3 + ("Antibody Capture",)
    counts = counts_of([[5, 6], [9, 4], [5, 1], [70, 80]], Feature_type=kinds)
    expression = express(counts, detection_threshold=4, ncells=2)
    assert expression.genes.tolist() == [0, 1]
    assert expression.unlogged().sum(axis=0) == pytest.approx(10_000, rel=1e-5)


def test_scaling_centres_caps_and_leaves_constant_genes_at_zero():
    values = csr_array(np.array([[0, 0, 0, 8], [3, 3, 3, 3]], dtype=np.float32))
    assert standardise(values, cap=1).tolist() == [[-0.5, -0.5, -0.5, 1], [0, 0, 0, 0]]
    assert standardise(values, scale=False, cap=1)[0].tolist() == [-2, -2, -2, 6]


def test_logged_values_are_refused_unless_normalising_is_off():
    counts = simulate_counts([40, 40], genes=300)
    expression = express(counts, ncells=0)
    logged = replace(counts, matrix=expression.values)
    with pytest.raises(InputError, match=r"already logged.*--no-normalize"):
        express(logged)
    assert (express(logged, normalize=False, ncells=0).values != expression.values).nnz == 0


def test_raw_counts_left_unnormalised_do_not_overflow():
    expression = express(simulate_counts([40, 40], genes=300, depth=100_000), normalize=False)
    assert np.isfinite(select_genes(expression, CellsSettings(input="")).variability.excess).all()


def test_fractional_counts_are_not_taken_for_logs():
    assert not counts_of([[0.5, 310.2], [4.7, 1.1]]).looks_logged


@pytest.mark.parametrize("method", ["seurat", "scran"])
def test_genes_that_all_have_one_mean_can_be_scored(method):
    counts = counts_of([np.roll([9, 1, 1, 1, 0, 0], shift) for shift in range(6)])
    settings = CellsSettings(input="", hvg_method=method, var=-1, high_mean=20)
    assert select_genes(express(counts), settings).chosen.all()


def test_jobs_that_cannot_work_are_refused():
    expression = express(simulate_counts([40], genes=100))
    with pytest.raises(InputError, match="only 0 of 100 genes are left"):
        select_genes(expression, CellsSettings(input="", var=99))
    with pytest.raises(InputError, match="no gene reaches 50 counts in 3 cells"):
        express(counts_of([[1, 2, 3]]), detection_threshold=50)
    with pytest.raises(InputError, match=r"empty once .* \(c3\)"):
        express(counts_of([[1, 2, 3, 0], [0, 0, 0, 1]]))
    with pytest.raises(InputError, match="same expression"):
        express(counts_of([[1, 1, 1], [2, 2, 2]])).varying()
    with pytest.raises(InputError, match="too few cells for k = 30: there are 30"):
        check_cell_count(30, 30)
    with pytest.raises(TooLargeError, match="select fewer genes"):
        check_fits_in_memory((60_000, 50_000_000), CellsSettings(input=""))


def two_factors(genes, cells):
    random = np.random.default_rng(0)
    values = random.normal(size=(genes, cells))
    values[:30] += 1.5 * random.normal(size=cells)
    values[30:55] += random.normal(size=cells)
    return standardise(csr_array(values))


@pytest.mark.parametrize("shape", [(60, 100), (450, 500), (600, 250)])
def test_components_equal_the_svd_and_only_planted_ones_are_significant(shape):
    scaled = two_factors(*shape)
    found = principal_components(scaled, nreplicate=30)
    _, lengths, axes = np.linalg.svd(scaled.astype(float), full_matrices=False)
    assert found.deviations == pytest.approx(lengths[:30] / np.sqrt(shape[1] - 1), abs=1e-4)
    assert np.abs(found.kept) == pytest.approx(np.abs(axes[:2].T * lengths[:2]), abs=1e-3)
    assert found.significant == 2


def test_drawn_products_give_the_p_values_of_shuffled_ones(monkeypatch):
    scaled = standardise(express(simulate_counts([2500, 400, 100], genes=400)).values, cap=10)
    shuffled = principal_components(scaled, count=5)
    monkeypatch.setattr("dendrolab.cells.components._MANY_CELLS", 1000)
    drawn = principal_components(scaled, count=5)
    assert drawn.significant == shuffled.significant >= 2
    # On the two real components, two seeds differ by up to 0.03 as well.
    assert 0 < np.abs(drawn.gene_p - shuffled.gene_p)[:, :2].max() < 0.05


@pytest.mark.parametrize("shape", [(450, 500), (600, 250)])
def test_the_jackstraw_gives_noise_uniform_p_values(shape):
    noise = standardise(csr_array(np.random.default_rng(1).normal(size=shape)))
    found = principal_components(noise, nreplicate=30)
    assert found.significant == 0
    assert found.kept.shape[1] == 2
    assert (found.gene_p < 0.1).mean() == pytest.approx(0.1, abs=0.015)


def test_components_do_not_depend_on_the_threads():
    scaled = two_factors(450, 500)
    one, three = (principal_components(scaled, nreplicate=6, threads=count) for count in (1, 3))
    assert np.array_equal(one.scores, three.scores)
    assert np.array_equal(one.gene_p, three.gene_p)


@pytest.mark.parametrize("k_scale", [1, 2, 25])
def test_the_graph_follows_its_definition(k_scale):
    points, k = np.random.default_rng(k_scale).normal(size=(150, 4)), 10
    ranks = cdist(points, points).argsort(axis=1).argsort(axis=1)
    shared = (ranks < k).astype(int) @ (ranks < k).T
    expected = shared / (2 * k - shared)
    expected[(expected < 1 / 15) | (np.minimum(ranks, ranks.T) >= k * k_scale) | (ranks == 0)] = 0
    found = shared_neighbour_graph(find_neighbours(points, 20, candidates=k * k_scale), k)
    assert found.toarray() == pytest.approx(expected)


@pytest.mark.parametrize("ordered", [False, True])
def test_neighbours_are_exact_however_the_cells_are_ordered(ordered):
    points = np.random.default_rng(0).normal(size=(1500, 3))
    points[::16] *= 0.01 if ordered else 1  # Then the sampled bound is far too low.
    found, squared = find_neighbours(points, 40, candidates=300), cdist(points, points) ** 2
    assert np.array_equal(found.nearest, squared.argsort(axis=1)[:, :40])
    assert found.reach == pytest.approx(np.sort(squared)[:, 299], abs=1e-6)


def test_a_subsample_keeps_its_true_neighbours():
    points = np.random.default_rng(0).normal(size=(200, 3))
    kept = np.arange(200) % 5 > 0
    found = find_neighbours(points, 40).among(kept).nearest[:, :15]
    assert np.array_equal(found, find_neighbours(points[kept], 15).nearest)


def test_the_map_keeps_neighbours_together():
    from sklearn.manifold import trustworthiness

    random = np.random.default_rng(0)
    points = random.normal(size=(600, 6)) + 5 * np.eye(6).repeat(100, axis=0)
    places = tsne(points, find_neighbours(points, NEIGHBOURS).nearest)
    assert trustworthiness(points, places, n_neighbors=10) > 0.97


@pytest.mark.parametrize(("distinct", "copies"), [(3, 1), (5, 1), (2, 100), (20, 3)])
def test_the_map_copes_with_few_or_repeated_cells(distinct, copies):
    points = np.random.default_rng(0).normal(size=(distinct, 2)).repeat(copies, axis=0)
    places = tsne(points, find_neighbours(points, NEIGHBOURS).nearest)
    assert 0 < np.ptp(places) < 200


def test_a_marker_is_the_gene_that_only_its_cluster_has():
    counts = counts_of([[9, 7, 0, 0], [0, 0, 6, 9], [5, 4, 5, 4]], np.ones(4))
    found = find_markers(express(counts, ncells=0), np.array([0, 0, 1, 1]))
    assert (found.markers(0).tolist(), found.markers(1).tolist()) == ([0], [1])
    assert (found.inside[0, 0], found.outside[0, 0]) == (1, 0)
    assert found.log2_fold[0, 0] == pytest.approx(np.log2(8.5 / 0.5))


@pytest.mark.parametrize("elsewhere", [[110, 90, 120, 80], [80, 30, 100, 40]])
def test_a_gene_that_all_have_plenty_of_ranks_below_a_specific_one(elsewhere):
    counts = counts_of([[150, 152, 151, 149, *elsewhere], [4, 0, 6, 5, 0, 0, 0, 0]], np.ones(8))
    found = find_markers(express(counts, ncells=0), np.arange(8) // 4)
    assert found.effect[0, 0] > found.effect[1, 0]
    assert found.markers(0).tolist() == [1, 0]


def test_a_type_is_not_named_for_a_gene_that_another_has_more_of():
    clusters = np.repeat([0, 1, 2], [400, 60, 40])
    levels = np.array([[0.05, 6, 40], [0.05, 1, 0.05], [9, 9, 9]])
    counts = counts_of(np.random.default_rng(0).poisson(levels[:, clusters]), np.ones(500))
    found = find_markers(express(counts), clusters)
    assert found.effect[0, 1] > found.effect[1, 1]
    assert found.suggested_types({"NK": [0], "CD8 T": [1]}) == ["", "CD8 T", "NK"]


def test_a_clusters_number_hides_no_cell():
    random = np.random.default_rng(0)
    codes = np.repeat([1, 2, 3], [2000, 500, 4])
    places = np.array([[0, 0], [0, 0], [5, 0], [9, 9]])[codes] + random.normal(size=(len(codes), 2))
    for code, (spot, cell) in enumerate(label_spots(places, codes, [1, 2, 3]), 1):
        assert cdist([spot], places).min() > np.ptp(places, axis=0).max() / 50
        assert codes[cdist([cell], places).argmin()] == code
