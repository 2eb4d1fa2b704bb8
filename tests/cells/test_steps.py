"""The numerical steps against plain definitions, and the defaults on simulated cells."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from simulated_cells import simulate_counts

from dendrolab.cells.checks import check_cell_count, check_fits_in_memory
from dendrolab.cells.components import principal_components
from dendrolab.cells.counts import Annotations, Counts
from dendrolab.cells.expression import express, standardise
from dendrolab.cells.markers import find_markers
from dendrolab.cells.neighbours import find_neighbours, shared_neighbour_graph
from dendrolab.cells.refinement import refine
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.stability import Clustering, recommend
from dendrolab.cells.tsne import NEIGHBOURS, tsne
from dendrolab.cells.variable_genes import select_genes
from dendrolab.errors import InputError, TooLargeError
from dendrolab.validate.agreement import adjusted_rand


def counts_of(rows, size_factors=None, **gene_columns):
    genes, cells = np.shape(rows)
    return Counts(
        csr_array(np.array(rows, dtype=np.float32)),
        Annotations(tuple(f"g{number}" for number in range(genes)), gene_columns),
        Annotations(tuple(f"c{number}" for number in range(cells))),
        size_factors,
    )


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
    first, second = find_markers(express(counts, ncells=0), np.array([0, 0, 1, 1]))
    assert (first.cluster, first.gene, first.inside, first.outside) == (0, 0, 1, 0)
    assert (second.cluster, second.gene) == (1, 1)
    assert first.log2_fold == pytest.approx(np.log2(8.5 / 0.5))


@pytest.mark.parametrize("sizes", [(1200, 300, 100, 40), (100, 60, 40), (70,) * 12, (1000, 200)])
def test_defaults_recover_simulated_populations(recommended, sizes):
    counts = simulate_counts(sizes, genes=1500, seed=7)
    best = recommended(counts, nreplicate=30)
    assert best.count == len(sizes)
    assert adjusted_rand(counts.cells.columns["population"], best.clusters) >= 0.98


@pytest.mark.parametrize("cells", [100, 800])
def test_defaults_find_no_groups_where_there_are_none(recommended, cells):
    assert recommended(simulate_counts([cells], seed=7), nreplicate=30).count == 1


def test_the_finest_clustering_that_holds_is_recommended():
    def run(count, stability, genes):
        recovery = np.full(count, stability)
        return Clustering("SLM", 30, 0.8, np.arange(count), 0, 0, np.zeros(count), recovery, genes)

    whole, blurred, clear = run(1, 1, None), run(2, 0.9, 50), run(3, 1, 50)
    fine, shaky, alike = run(9, 0.88, 20), run(12, 0.7, 20), run(10, 0.99, 1)
    assert recommend([whole, blurred, clear, fine, shaky, alike]) is fine
    assert recommend([whole, blurred, alike]) is blurred
    assert recommend([whole, shaky, alike]) is whole
    assert recommend([shaky, alike]) is alike


def test_a_forced_split_is_kept_but_does_not_hold(recommended):
    best = recommended(simulate_counts([400], seed=7), nreplicate=30, resolution=0.8)
    assert best.count > 1
    assert not best.holds


def test_rare_groups_that_modularity_joins_are_parted_and_single_ones_left_whole():
    counts = simulate_counts([2400, 60, 40, 100], genes=400, depth=4000, fold=6)
    truth = np.array([int(name[4:]) for name in counts.cells.columns["population"]])
    centres = np.array([[0, 0], [30, 0], [30, 7], [0, 30]])
    points = centres[truth] + np.random.default_rng(0).normal(size=(len(truth), 2))
    neighbours, unlogged = find_neighbours(points, 40), express(counts).unlogged()
    joined = np.array([0, 1, 1, 2])[truth]
    whole = Clustering("SLM", 20, 0.1, joined, 0, 0, np.zeros(len(truth)), np.ones(3), 99)
    refined = refine(whole, neighbours, unlogged)
    assert adjusted_rand(truth, refined.clusters) == 1
    assert (refined.holds, refined.name) == (True, "SLM_k20_resolution0.1_refined")
    assert refine(refined, neighbours, unlogged) is None
