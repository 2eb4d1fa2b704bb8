"""A second look inside small clusters.

Modularity has a resolution limit: among many cells it joins rare groups, however unlike they are,
at every resolution that leaves the large groups whole. Clustered alone, they come apart.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.communities import by_size, modularity
from dendrolab.cells.markers import separating_genes
from dendrolab.cells.neighbours import Neighbours, find_neighbours, shared_neighbour_graph
from dendrolab.cells.stability import Clustering, cluster_at_resolutions, recommend
from dendrolab.core.arrays import Floats
from dendrolab.validate.silhouette import silhouettes_from_points

_SMALL_SHARE = 0.05
_RESOLUTIONS = (0.1, 0.4)


def refine(
    whole: Clustering,
    neighbours: Neighbours,
    unlogged: csr_array,
    *,
    seed: int = 0,
    threads: int | None = None,
) -> Clustering | None:
    """`whole` with each small cluster split where its parts hold; None if none is split."""
    clusters, recovery = whole.clusters.copy(), whole.recovery[whole.clusters]
    waiting = list(range(whole.count))
    while waiting:
        members = np.flatnonzero(clusters == waiting.pop())
        if not 2 * whole.k < len(members) < _SMALL_SHARE * len(clusters):
            continue
        parts = _alone(whole, neighbours.points[members], unlogged[:, members], seed, threads)
        if parts.holds:
            first = clusters.max() + 1
            clusters[members] = first + parts.clusters
            waiting.extend(range(first, first + parts.count))
            recovery[members] *= parts.recovery[parts.clusters]
    if np.array_equal(clusters, whole.clusters):
        return None
    clusters = by_size(clusters)
    graph = shared_neighbour_graph(neighbours, whole.k)
    return replace(
        whole,
        refined=True,
        clusters=clusters,
        modularity=modularity(graph, clusters, resolution=whole.resolution),
        silhouettes=silhouettes_from_points(neighbours.points, clusters, threads=threads),
        recovery=recovery[np.unique(clusters, return_index=True)[1]],
        separating_genes=separating_genes(unlogged, clusters),
    )


def _alone(
    whole: Clustering, points: Floats, unlogged: csr_array, seed: int, threads: int | None
) -> Clustering:
    return recommend(
        cluster_at_resolutions(
            find_neighbours(points, 2 * whole.k, threads=threads),
            unlogged,
            k=whole.k,
            algorithm=whole.algorithm,
            resolutions=_RESOLUTIONS,
            seed=seed,
            threads=threads,
        )
    )
