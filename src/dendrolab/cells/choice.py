"""The choice among a sweep's partitions, which may cut each cluster at a depth of its own."""

from collections.abc import Sequence

import numpy as np

from dendrolab.cells.borders import Borders
from dendrolab.cells.communities import by_size, find_communities
from dendrolab.cells.neighbours import Neighbours, shared_neighbour_graph
from dendrolab.core.arrays import Ints

_FEWEST_NEIGHBOURS = 10
_RESOLUTION_ALONE = 0.4


def choose(
    partitions: Sequence[Ints], neighbours: Neighbours, borders: Borders, *, k: int, seed: int = 0
) -> Ints:
    """The most clusters whose borders all hold: one of the partitions, or the last refined.

    The partitions come by rising resolution. Whoever names one resolution gets just that.
    """
    if len(partitions) == 1:
        return partitions[0]
    refined = borders.merged(_rare_groups_parted(partitions[-1], neighbours, k, seed))
    # One that modularity chose whole has the neater edges.
    for clusters in reversed(partitions):
        if clusters.max() == refined.max() and all(one.holds for one in borders.between(clusters)):
            return clusters
    return refined


def _rare_groups_parted(clusters: Ints, neighbours: Neighbours, k: int, seed: int) -> Ints:
    """Cluster each cluster alone, with fewer neighbours.

    Modularity joins rare groups however unlike, and so does a `k` above their size. The resolution
    falls with a cluster's size, so that a large one sheds only what is barely tied to it.
    """
    graph = shared_neighbour_graph(neighbours, min(k, max(k // 3, _FEWEST_NEIGHBOURS)))
    sizes, split = np.bincount(clusters), clusters.copy()
    for cluster in np.flatnonzero(sizes >= k):
        members = np.flatnonzero(clusters == cluster)
        resolution = min(_RESOLUTION_ALONE, k / 2 / len(members))
        parts = find_communities(
            graph[members][:, members], resolution=resolution, quick=True, seed=seed
        )
        # A handful of cells is as often doublets as a type, and stays with the largest part.
        parts[np.bincount(parts)[parts] < k / 2] = 0
        split[members] = split.max() + 1 + parts
    return by_size(split)
