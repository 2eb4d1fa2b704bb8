"""The choice among a sweep's partitions, which may cut each cluster at a depth of its own."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.borders import Borders
from dendrolab.cells.communities import by_size, find_communities
from dendrolab.core.arrays import Ints

_SMALL_SHARE = 0.05
_RESOLUTION_ALONE = 0.4


def choose(
    partitions: Sequence[Ints], graph: csr_array, borders: Borders, *, k: int, seed: int = 0
) -> Ints:
    """The most clusters whose borders all hold: one of the partitions, or the last refined.

    The partitions come by rising resolution. Whoever names one resolution gets just that.
    """
    if len(partitions) == 1:
        return partitions[0]
    refined = borders.merged(_small_ones_split(partitions[-1], graph, k, seed))
    # One that modularity chose whole has the neater edges.
    for clusters in reversed(partitions):
        if clusters.max() == refined.max() and all(one.holds for one in borders.between(clusters)):
            return clusters
    return refined


def _small_ones_split(clusters: Ints, graph: csr_array, k: int, seed: int) -> Ints:
    """Among many cells, modularity joins rare groups however unlike. Alone, they come apart."""
    sizes, split = np.bincount(clusters), clusters.copy()
    for cluster in np.flatnonzero((sizes > 2 * k) & (sizes < _SMALL_SHARE * len(clusters))):
        members = np.flatnonzero(clusters == cluster)
        parts = find_communities(
            graph[members][:, members], resolution=_RESOLUTION_ALONE, starts=1, seed=seed
        )
        split[members] = split.max() + 1 + parts
    return by_size(split)
