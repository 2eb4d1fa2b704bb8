"""Each step against the stored results of Seurat 4.3 and scran 1.26, and against known labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dendrolab.cells.communities import ALGORITHMS, find_communities, modularity
from dendrolab.cells.components import Components, principal_components
from dendrolab.cells.counts import Annotations
from dendrolab.cells.expression import express, standardise
from dendrolab.cells.neighbours import find_neighbours, shared_neighbour_graph
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.variable_genes import scran_variability, select_genes
from dendrolab.validate.agreement import adjusted_rand
from dendrolab.validate.silhouette import silhouettes_from_points
from support import public_data


def table(name):
    return pd.read_csv(public_data(f"expression/{name}"), sep="\t", index_col=0)


@pytest.fixture(scope="module")
def pbmc():
    return read_counts(public_data("expression/pbmc3k"))


@pytest.fixture(scope="module")
def mixology():
    return read_counts(public_data("expression/mixology_celseq2"))


@pytest.fixture(scope="module")
def expression(pbmc):
    names = table("reference/pbmc3k_clusters.tsv").index
    cells = pd.Index(pbmc.cells.ids).get_indexer(names)
    return express(replace(pbmc, matrix=pbmc.matrix[:, cells], cells=Annotations(tuple(names))))


@pytest.fixture(scope="module")
def selection(expression):
    return select_genes(expression, CellsSettings(input="", low_mean=0.01, high_mean=5, var=1))


@pytest.fixture(scope="module")
def components(expression, selection):
    return principal_components(standardise(expression.values[selection.chosen], cap=10))


@pytest.fixture(scope="module")
def graph(components):
    return shared_neighbour_graph(find_neighbours(components.kept, 91, candidates=750), 30)


def test_the_same_genes_are_selected(pbmc, selection):
    expected = table("reference/pbmc3k_hvg.tsv.gz")
    assert [pbmc.genes.ids[gene] for gene in selection.genes] == list(expected.index)
    assert selection.chosen.sum() == 1257
    assert selection.chosen.tolist() == expected.selected.tolist()
    # A gene alone in its bin has no z-score in Seurat, and 0 here.
    found, expected = selection.variability, expected.fillna({"z": 0})
    assert np.column_stack([found.mean, found.spread, found.excess]) == pytest.approx(
        expected[["mean", "dispersion", "z"]].to_numpy(), abs=1e-4
    )


def test_the_same_seven_components_are_significant(components):
    assert np.abs(components.deviations - table("reference/pbmc3k_pcs.tsv").stdev).max() < 1e-4
    assert components.significant == 7
    scores = table("reference/pbmc3k_pc_scores.tsv.gz").to_numpy()
    assert np.abs(np.abs(components.kept) - np.abs(scores)).max() < 1e-3


def test_component_p_values_equal_those_of_prop_test(components):
    expected = table("reference/pbmc3k_pcs.tsv")
    gene_p = np.arange(1257)[:, None] >= expected.genes_significant.to_numpy()
    found = Components(components.scores, components.loadings, components.deviations, gene_p)
    assert found.p_values == pytest.approx(expected.jackstraw_p.to_numpy(), rel=1e-3, abs=0)


def test_the_graph_and_its_modularity_are_the_same(graph):
    expected = table("reference/pbmc3k_modularity.tsv").loc["SLM"]
    assert graph.nnz == 2 * 142_364
    assert graph.sum() / 2 == pytest.approx(expected.total_weight, abs=1e-3)
    theirs = table("reference/pbmc3k_clusters.tsv").SLM.to_numpy()
    found = modularity(graph, theirs, resolution=0.8)
    assert found == pytest.approx(expected["modularity_res0.8"], abs=1e-6)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_reaches_the_modularity_of_slm(graph, algorithm):
    clusters = find_communities(graph, algorithm=algorithm, resolution=0.8)
    assert modularity(graph, clusters, resolution=0.8) >= 0.8098


def test_silhouettes_are_the_same(components):
    expected = table("reference/pbmc3k_clusters.tsv")
    found = silhouettes_from_points(components.kept, expected.SLM)
    assert found == pytest.approx(expected.silhouette_SLM.to_numpy(), abs=1e-4)


@pytest.mark.parametrize(("use_spike", "trend"), [(True, "tech"), (False, "tech_without_spikes")])
def test_scran_variances_follow_the_reference(mixology, use_spike, trend):
    found = scran_variability(express(mixology, ncells=0), use_spike=use_spike)
    genes = ~mixology.spikes
    expected = table("reference/mixology_scran_variance.tsv.gz").reindex(mixology.genes.ids)[genes]
    assert found.spread[genes] == pytest.approx(expected.total.to_numpy(), rel=1e-3)
    assert np.corrcoef((found.spread - found.excess)[genes], expected[trend])[0, 1] >= 0.99
    assert np.corrcoef(found.excess[genes], expected.total - expected[trend])[0, 1] >= 0.99


@pytest.mark.slow
def test_defaults_find_the_blood_cell_types_and_their_markers(pbmc, analysed):
    found = analysed(pbmc)
    clusters, profiles = found.best.clusters, found.profiles
    assert found.quality.kept.mean() > 0.99
    labels = table("pbmc3k/labels.tsv").label.reindex(found.counts.cells.ids)
    assert adjusted_rand(labels.dropna(), clusters[labels.notna()]) >= 0.72
    known = {
        "B": "CD79A",
        "NK": "GNLY",
        "CD14+ Mono": "LYZ",
        "Platelet": "PF4",
        "Naive CD4 T": "CCR7",
    }
    for label, gene in known.items():
        markers = profiles.markers(np.bincount(clusters[labels == label]).argmax(), 5)
        assert gene in {pbmc.symbols[row] for row in profiles.genes[markers]}


@pytest.mark.parametrize("size_factors", [True, False])
def test_defaults_find_the_three_cell_lines(mixology, recommended, size_factors):
    counts = mixology if size_factors else replace(mixology, size_factors=None)
    labels = table("mixology_celseq2/labels.tsv").label.reindex(counts.cells.ids)
    assert adjusted_rand(labels, recommended(counts).clusters) >= 0.98
