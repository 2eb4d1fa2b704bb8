"""Clusterings at several resolutions, how far each can be trusted, and the one to recommend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.communities import find_communities, modularity
from dendrolab.cells.markers import separating_genes
from dendrolab.cells.neighbours import Neighbours, shared_neighbour_graph
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.parallel import parallel_map
from dendrolab.validate.silhouette import silhouettes_from_points

_SUBSAMPLE_SHARE = 0.8
_FEWEST_SEPARATING_GENES = 6
_LEAST_STABILITY = 0.8
_LOSS_PER_CLUSTER = 0.02
# Past this, subsamples are slow to cluster and differ less, so fewer are drawn.
_MANY_CELLS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """`clusters` count from 0, the largest first. `recovery` has each one's mean Jaccard
    similarity to its best match in a subsample. `separating_genes` is None for a single cluster.
    A `refined` one has had its small clusters split further.
    """

    algorithm: str
    k: int
    resolution: float
    clusters: Ints
    edges: int
    modularity: float
    silhouettes: Floats
    recovery: Floats
    separating_genes: int | None
    refined: bool = False

    @property
    def name(self) -> str:
        return (
            f"{self.algorithm}_k{self.k}_resolution{self.resolution:g}" + "_refined" * self.refined
        )

    @property
    def count(self) -> int:
        return len(self.recovery)

    @property
    def stability(self) -> float:
        """The recovery of the average cell's cluster."""
        return float(self.recovery[self.clusters].mean())

    @property
    def is_plausible(self) -> bool:
        """Whether there are clusters that mostly persist and all differ in their genes."""
        distinct = (self.separating_genes or 0) >= _FEWEST_SEPARATING_GENES
        return distinct and self.stability >= _LEAST_STABILITY

    @property
    def holds(self) -> bool:
        """Whether the clusters are plausible and stable.

        Each further cluster brings borders at which cells change sides, so the bar falls a little.
        """
        return self.is_plausible and self.stability >= 1 - _LOSS_PER_CLUSTER * self.count


def cluster_at_resolutions(
    neighbours: Neighbours,
    unlogged: csr_array,
    *,
    k: int,
    algorithm: str,
    resolutions: Sequence[float],
    seed: int = 0,
    threads: int | None = None,
) -> list[Clustering]:
    """Cluster all the cells at each resolution, and subsamples of them to measure stability."""
    graph = shared_neighbour_graph(neighbours, k)
    cells = graph.shape[0]
    partitions = parallel_map(
        lambda value: find_communities(graph, algorithm=algorithm, resolution=value, seed=seed),
        resolutions,
        threads=threads,
    )

    def recover(replicate: int) -> list[Floats]:
        order = np.random.default_rng([seed, replicate]).permutation(cells)
        kept = order < _SUBSAMPLE_SHARE * cells
        # Fewer neighbours among fewer cells cover the same ground.
        smaller = shared_neighbour_graph(neighbours.among(kept), round(k * _SUBSAMPLE_SHARE))
        return [
            _best_jaccard(
                clusters,
                kept,
                find_communities(
                    smaller, algorithm=algorithm, resolution=value, starts=1, seed=seed
                ),
            )
            for value, clusters in zip(resolutions, partitions, strict=True)
        ]

    replicates = range(10 if cells <= _MANY_CELLS else 4)
    recoveries = zip(*parallel_map(recover, replicates, threads=threads), strict=True)
    distinct = {clusters.tobytes(): clusters for clusters in partitions}
    widths = {
        key: silhouettes_from_points(neighbours.points, clusters, threads=threads)
        for key, clusters in distinct.items()
    }
    return [
        Clustering(
            algorithm,
            k,
            value,
            clusters,
            edges=graph.nnz // 2,
            modularity=modularity(graph, clusters, resolution=value),
            silhouettes=widths[clusters.tobytes()],
            recovery=np.ma.masked_invalid(recovery).mean(axis=0).filled(0),
            separating_genes=separating_genes(unlogged, clusters),
        )
        for value, clusters, recovery in zip(resolutions, partitions, recoveries, strict=True)
    ]


def recommend(clusterings: Sequence[Clustering]) -> Clustering:
    """The finest that holds; else a plausible one, a single cluster, or the most stable."""
    return max(
        clusterings,
        key=lambda one: (
            one.holds * one.count,
            one.is_plausible,
            one.count == 1,
            one.stability,
            one.resolution,
        ),
    )


def _best_jaccard(clusters: Ints, kept: Mask, found: Ints) -> Floats:
    """For each cluster, its similarity to the most alike one found; NaN if no member was kept."""
    shared = np.zeros((clusters.max() + 1, found.max() + 1))
    np.add.at(shared, (clusters[kept], found), 1)
    sizes = shared.sum(axis=1)
    best = (shared / (sizes[:, None] + shared.sum(axis=0) - shared)).max(axis=1)
    return np.where(sizes > 0, best, np.nan)
