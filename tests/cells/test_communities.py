from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dendrolab.cells.communities import ALGORITHMS, coarsened, find_communities, modularity
from dendrolab.cells.neighbours import find_neighbours, shared_neighbour_graph
from dendrolab.cells.settings import ALGORITHM_NAMES


def random_graph(nodes, density, seed):
    random = np.random.default_rng(seed)
    upper = np.triu(random.random((nodes, nodes)) * (random.random((nodes, nodes)) < density), 1)
    return csr_array(upper + upper.T)


def gains(graph, resolution):
    """What each pair of nodes adds to the modularity by sharing a cluster."""
    weights = graph.toarray() / graph.sum()
    return weights - resolution * np.outer(weights.sum(axis=0), weights.sum(axis=0))


def test_the_settings_name_every_algorithm():
    assert tuple(ALGORITHMS) == ALGORITHM_NAMES


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("seed", range(3))
def test_small_graphs_get_the_best_of_all_partitions(algorithm, seed):
    graph = random_graph(7, 0.5, seed)
    partitions = np.array(list(product(*(range(node + 1) for node in range(7)))))
    together = partitions[:, :, None] == partitions[:, None, :]
    best = (together * gains(graph, 1)).sum(axis=(1, 2)).max()
    found = find_communities(graph, algorithm=algorithm, resolution=1)
    assert modularity(graph, found) == pytest.approx(best)


@given(st.sampled_from(ALGORITHM_NAMES), st.integers(0, 1000), st.sampled_from([0.3, 1, 3]))
def test_no_move_of_a_node_and_no_merge_of_clusters_gains(algorithm, seed, resolution):
    graph = random_graph(40, 0.1, seed)
    clusters = find_communities(graph, algorithm=algorithm, resolution=resolution, seed=seed)
    members = np.eye(clusters.max() + 2)[clusters]
    pairs = gains(graph, resolution)
    np.fill_diagonal(pairs, 0)
    to_clusters = pairs @ members
    assert (to_clusters.max(axis=1) <= to_clusters[np.arange(40), clusters] + 1e-6).all()
    assert np.triu(members.T @ to_clusters, 1).max() <= 1e-6
    assert (np.diff(np.bincount(clusters)) <= 0).all()


@given(st.integers(0, 1000))
def test_leiden_clusters_are_connected(seed):
    graph = random_graph(150, 0.02, seed)
    clusters = find_communities(graph, algorithm="Leiden", quick=True, seed=seed)
    inner = graph.toarray() * (clusters[:, None] == clusters)
    assert connected_components(inner)[0] == clusters.max() + 1


@pytest.mark.parametrize("resolution", [0.02, 0.1, 0.4])
def test_coarsening_loses_little_to_a_fresh_search(resolution):
    graph = shared_neighbour_graph(
        find_neighbours(np.random.default_rng(0).random((600, 3)), 15), 15
    )
    merged = coarsened(graph, find_communities(graph), algorithm="SLM", resolution=resolution)
    ours, best = (
        modularity(graph, clusters, resolution=resolution)
        for clusters in (merged, find_communities(graph, resolution=resolution))
    )
    assert ours > best - 0.01


def test_the_algorithms_differ_and_refinement_pays():
    points = np.random.default_rng(0).random((1500, 3))
    graph = shared_neighbour_graph(find_neighbours(points, 10), 10)

    def quality(algorithm, seed):
        clusters = find_communities(graph, algorithm=algorithm, resolution=1, quick=True, seed=seed)
        return modularity(graph, clusters)

    mean = {name: np.mean([quality(name, seed) for seed in range(10)]) for name in ALGORITHMS}
    assert len(set(mean.values())) == 4
    assert min(mean["SLM"], mean["Leiden"]) > mean["Louvain"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_nodes_without_edges_stay_alone(algorithm):
    assert find_communities(csr_array((3, 3)), algorithm=algorithm).tolist() == [0, 1, 2]
