"""Four ways to divide a graph so as to raise its modularity.

All move nodes locally, then merge sets of nodes and repeat on the smaller graph. They differ in
which sets they merge, and in whether they move nodes again on the way back.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from dendrolab.cells.local_moving import Network, aggregate, inside, merge_singletons, move_nodes
from dendrolab.core.arrays import Ints
from dendrolab.errors import unknown_choice

_MOST_ITERATIONS, _QUICK_ITERATIONS = 10, 2
_LEAST_GAIN = 1e-6
_CONFIRMATIONS = 4
# A large graph gets fewer starts: as many as make up this many edges.
_EDGE_BUDGET, _MOST_STARTS = 4_000_000, 25
_FEWEST_THOROUGH = 8


class _Algorithm(NamedTuple):
    split: Callable[[Network, Ints, Generator], Ints]
    moves_on_return: bool = False


def _keep_whole(network: Network, clusters: Ints, random: Generator) -> Ints:
    return clusters


def _split_by_moving(network: Network, clusters: Ints, random: Generator) -> Ints:
    return _moved(inside(network, clusters), np.arange(len(clusters)), random)


def _split_by_merging(network: Network, clusters: Ints, random: Generator) -> Ints:
    inner = inside(network, clusters)
    outer_mass = np.bincount(clusters, network.mass).astype(float)[clusters]
    order, noise = random.permutation(len(clusters)), random.gumbel(size=len(inner.targets))
    return _consecutive(merge_singletons(inner, outer_mass, order, noise))


ALGORITHMS = {
    "Louvain": _Algorithm(_keep_whole),
    "Louvain.multilevel": _Algorithm(_keep_whole, moves_on_return=True),
    "SLM": _Algorithm(_split_by_moving),
    "Leiden": _Algorithm(_split_by_merging),
}


def find_communities(
    graph: csr_array,
    *,
    algorithm: str = "SLM",
    resolution: float = 0.8,
    quick: bool = False,
    seed: int = 0,
) -> Ints:
    """A cluster for each node of a symmetric graph, numbered from 0 by falling size.

    Each random start is iterated until it stops gaining, and the best is returned. The search
    ends early once four starts have reached it. A `quick` search, as that of a very large graph
    is, has one start and two iterations.
    """
    if algorithm not in ALGORITHMS:
        raise unknown_choice("algorithm", algorithm, ALGORITHMS)
    network = _network(graph, resolution)
    random = np.random.default_rng(seed)
    affordable = 2 * _EDGE_BUDGET // max(graph.nnz, 1)
    if quick or affordable < _FEWEST_THOROUGH:
        return by_size(_optimise(network, ALGORITHMS[algorithm], random, _QUICK_ITERATIONS)[1])
    attempts: list[tuple[float, Ints]] = []
    for _ in range(min(affordable, _MOST_STARTS)):
        attempts.append(_optimise(network, ALGORITHMS[algorithm], random, _MOST_ITERATIONS))
        highest, best = max(attempts, key=lambda attempt: attempt[0])
        if sum(quality > highest - _LEAST_GAIN for quality, _ in attempts) == _CONFIRMATIONS:
            break
    return by_size(best)


def coarsened(
    graph: csr_array, finer: Ints, *, algorithm: str, resolution: float, seed: int = 0
) -> Ints:
    """The clusters at a lower resolution, by merging the `finer` ones and then moving nodes."""
    network, random = _network(graph, resolution), np.random.default_rng(seed)
    _, merged = _optimise(_merged(network, finer), ALGORITHMS[algorithm], random, _MOST_ITERATIONS)
    return by_size(_moved(network, merged[finer], random))


def modularity(graph: csr_array, clusters: Ints, *, resolution: float = 1) -> float:
    """The share of the weight inside clusters, less `resolution` times the share expected."""
    return _modularity(_network(graph, resolution), _consecutive(clusters))


def by_size(clusters: Ints) -> Ints:
    """Renumber from 0, the largest cluster first; of equal ones, the first to appear."""
    _, first, inverse, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[inverse]


def _network(graph: csr_array, resolution: float) -> Network:
    mass = graph.sum(axis=1).astype(float)
    starts, targets = graph.indptr.astype(np.int64), graph.indices.astype(np.uint32)
    price = float(resolution / (mass.sum() or 1))
    return Network(starts, targets, graph.data.astype(float, copy=False), mass, price)


def _modularity(network: Network, clusters: Ints) -> float:
    merged = _merged(network, clusters)
    total = network.mass.sum()
    lost = merged.weights.sum() + network.price * (merged.mass**2).sum()
    return float(1 - lost / total) if total else 0.0


def _optimise(
    network: Network, algorithm: _Algorithm, random: Generator, iterations: int
) -> tuple[float, Ints]:
    clusters: Ints = np.arange(len(network.mass))
    quality = -np.inf
    for _ in range(iterations):
        clusters = _iterate(network, clusters, algorithm, random)
        before, quality = quality, _modularity(network, clusters)
        if quality < before + _LEAST_GAIN:
            break
    return quality, clusters


def _iterate(network: Network, clusters: Ints, algorithm: _Algorithm, random: Generator) -> Ints:
    levels = []
    while True:
        clusters = _moved(network, clusters, random)
        parts = algorithm.split(network, clusters, random)
        if parts.max() + 1 == len(parts):
            break
        levels.append((network, parts))
        network = _merged(network, parts)
        # Each part starts the next level in the cluster that it came from.
        clusters = clusters[np.unique(parts, return_index=True)[1]]
    for network, parts in reversed(levels):
        clusters = clusters[parts]
        if algorithm.moves_on_return:
            clusters = _moved(network, clusters, random)
    return clusters


def _moved(network: Network, clusters: Ints, random: Generator) -> Ints:
    clusters = clusters.copy()
    move_nodes(network, clusters, random.permutation(len(clusters)))
    return _consecutive(clusters)


def _merged(network: Network, clusters: Ints) -> Network:
    return aggregate(network, clusters, np.argsort(clusters, kind="stable"))


def _consecutive(clusters: Ints) -> Ints:
    return np.unique(clusters, return_inverse=True)[1]
