"""Silhouette widths: how much nearer each item is to its own cluster than to the next best.

As in R, an item alone in its cluster has width 0. With a single cluster every width is NaN. Each
distinct integer is a cluster, so pass unassigned items through `agreement.with_singletons` first.
"""

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.distance.pairwise import SQUARES, TILE_COLUMNS, TILE_ROWS, by_axis, tile_sums
from dendrolab.errors import InputError
from dendrolab.parallel import kernel, parallel_map
from dendrolab.validate.cluster_sums import ClusterSums, cluster_sums


def silhouettes(d: Dissimilarity | ArrayLike, clusters: ArrayLike) -> Floats:
    """The width of each item, from -1 to 1."""
    d = as_dissimilarity(d)
    widths: Floats = silhouette_table(d, _codes(clusters, len(d))[np.newaxis])[0]
    return widths


def silhouette_table(d: Dissimilarity, partitions: Ints) -> Floats:
    """The widths for each row of `partitions`, such as `Tree.cuts`, in one pass over the pairs."""
    return _widths(cluster_sums(d.values, partitions))


def silhouettes_from_points(
    points: Floats, clusters: ArrayLike, *, threads: int | None = None
) -> Floats:
    """The width of each row of `points` by Euclidean distance, with no matrix of all pairs."""
    codes = _codes(clusters, len(points))
    order = np.argsort(codes, kind="stable")
    axes, codes = by_axis(points[order]), codes[order]
    sizes = np.bincount(codes)

    def measure(start: int) -> Floats:
        block = codes[start : start + TILE_COLUMNS]
        sums = _to_groups(axes, codes, start)[:, : len(block)]
        home = block, np.arange(len(block))
        own = sums[home]
        sums[home] = np.inf
        nearest = (sums / sizes[:, np.newaxis]).min(axis=0)
        return _widths(ClusterSums(own, sizes[block].astype(np.float64), nearest))

    blocks = parallel_map(measure, range(0, len(points), TILE_COLUMNS), threads=threads)
    return np.concatenate(blocks)[np.argsort(order)]


def _codes(clusters: ArrayLike, items: int) -> Ints:
    codes = np.unique(clusters, return_inverse=True)[1]
    if codes.shape != (items,):
        raise InputError(f"{codes.size:,} cluster numbers were given for {items:,} items")
    return codes


def _widths(sums: ClusterSums) -> Floats:
    within = sums.own / np.maximum(sums.size - 1, 1)
    larger = np.maximum(within, sums.nearest)
    with np.errstate(invalid="ignore"):
        return np.where((sums.size > 1) & (larger > 0), (sums.nearest - within) / larger, 0.0)


@kernel
def _to_groups(axes: Floats, codes: Ints, start: int) -> Floats:
    """For each cluster, its summed distance to each of a tile's points from `start` on."""
    sums = np.zeros((codes[-1] + 1, TILE_COLUMNS))
    tile = np.zeros((TILE_ROWS, TILE_COLUMNS))
    for top in range(0, len(codes), TILE_ROWS):
        tile_sums(axes, top, start, SQUARES, tile)
        for row, code in enumerate(codes[top : top + TILE_ROWS]):
            for column in range(TILE_COLUMNS):
                sums[code, column] += np.sqrt(tile[row, column])
    return sums
