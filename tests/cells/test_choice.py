"""Which clusters are kept apart, and their support."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from simulated_cells import counts_of, simulate_counts, simulate_tissue
from sklearn.metrics import homogeneity_score

from dendrolab.cells.borders import Borders
from dendrolab.cells.choice import choose
from dendrolab.cells.expression import express
from dendrolab.cells.neighbours import find_neighbours
from dendrolab.validate.agreement import adjusted_rand


@pytest.mark.parametrize("sizes", [(1200, 300, 100, 40), (100, 60, 40), (70,) * 12, (1000, 200)])
def test_defaults_recover_simulated_populations(recommended, sizes):
    counts = simulate_counts(sizes, genes=1500, seed=7)
    best = recommended(counts, nreplicate=30)
    assert best.count == len(sizes)
    assert adjusted_rand(counts.cells.columns["population"], best.clusters) >= 0.98
    assert best.stability > 0.95


@pytest.mark.parametrize(
    ("cells", "depth"), [(100, 2000), (800, 2000), (2000, 1000), (1500, 20_000)]
)
def test_defaults_find_no_groups_where_there_are_none(recommended, cells, depth):
    assert recommended(simulate_counts([cells], depth=depth, seed=7), nreplicate=30).count == 1


def test_small_sister_types_part_while_a_large_continuum_stays_whole(analysed):
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(5), [900, 90, 60, 50, 200])

    def programme(share):
        return (random.random(1500) < share) * random.normal(1.5, 0.4, 1500)

    lineages = np.array([programme(0.04), programme(0.04)])[[0, 0, 0, 0, 1]]
    logs = (random.normal(0, 1.3, 1500) + lineages + [programme(0.015) for _ in range(5)])[truth]
    logs[truth == 0] += np.outer(random.normal(0, 0.6, 900), programme(0.1) - programme(0.1))
    means = 6000 * np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    found = analysed(counts_of(random.poisson(means).T), nreplicate=30)
    assert adjusted_rand(truth, found.best.clusters) >= 0.98
    finest = next(run for run in found.clusterings if run.resolution == 0.8)
    assert finest.count > 5
    assert finest.weak_borders


def test_types_rarer_than_k_are_found(recommended):
    counts = simulate_counts([500, 20, 16], genes=1500, fold=6, seed=7)
    best = recommended(counts, nreplicate=30)
    assert adjusted_rand(counts.cells.columns["population"], best.clusters) == 1


def test_a_border_with_no_gap_holds_only_if_genes_switch_across_it():
    place = np.linspace(-1, 1, 400)
    halves = (place > 0).astype(int)

    def holds(steepness):
        means = 20 * np.exp(steepness * np.outer([1, -1] * 200, place) - steepness / 2)
        values = csr_array(np.random.default_rng(0).poisson(means).astype(float))
        return Borders.of(place[:, None], values).between(halves)[0].holds

    assert (holds(1.5), holds(5)) == (False, True)


def test_a_forced_split_is_kept_with_a_warning(analysed):
    found = analysed(simulate_counts([400], seed=7), nreplicate=30, resolution=0.8)
    assert found.best.count > 1
    assert found.best.stability < 0.8
    assert any("a lower resolution" in note for note in found.notes)


def test_rare_groups_that_modularity_joins_are_parted_and_cut_ones_joined():
    counts = simulate_counts([2400, 60, 40, 100], genes=400, depth=4000, fold=6)
    truth = np.array([int(name[4:]) for name in counts.cells.columns["population"]])
    centres = np.array([[0, 0], [30, 0], [30, 7], [0, 30]])
    points = centres[truth] + np.random.default_rng(0).normal(size=(len(truth), 2))
    neighbours = find_neighbours(points, 20)
    borders = Borders.of(points, express(counts).unlogged())
    coarse = np.array([0, 1, 1, 2])[truth]
    fine = np.where((truth == 0) & (points[:, 0] > 0), 3, coarse)
    assert adjusted_rand(truth, choose([coarse, fine], neighbours, borders, k=20)) == 1
    assert choose([coarse, truth, fine], neighbours, borders, k=20) is truth


def test_the_gap_is_in_standard_deviations():
    clusters = np.arange(4000) % 2
    points = np.random.default_rng(0).normal(size=(4000, 3)) + np.outer(clusters, [3, 4, 0])
    (border,) = Borders.of(points, csr_array(np.ones((5, 4000)))).between(clusters)
    assert (border.gap, border.genes) == (pytest.approx(5, abs=0.15), 0)


def test_no_two_of_a_tissues_unequal_and_related_types_are_merged(recommended):
    counts = simulate_tissue(50, cells=1200, genes=1500)
    best = recommended(counts, nreplicate=30)
    assert homogeneity_score(counts.cells.columns["population"], best.clusters) >= 0.98
