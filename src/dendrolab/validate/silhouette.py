"""Silhouette widths: how much nearer each item is to its own cluster than to the next best.

As in R, an item alone in its cluster has width 0. With a single cluster every width is NaN. Each
distinct integer is a cluster, so pass unassigned items through `agreement.with_singletons` first.
"""

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.errors import InputError
from dendrolab.parallel import kernel, parallel_map
from dendrolab.validate.cluster_sums import ClusterSums, cluster_sums

# Few enough points that their coordinates and sums stay in the processor's cache.
_BLOCK_POINTS = 256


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
    sizes = np.bincount(codes)
    grouped = np.ascontiguousarray(points[np.argsort(codes, kind="stable")], dtype=np.float64)

    def measure(start: int) -> Floats:
        block = slice(start, start + _BLOCK_POINTS)
        sums = _to_groups(grouped, sizes, np.array(points[block].T, dtype=np.float64, order="C"))
        home = codes[block], np.arange(sums.shape[1])
        own = sums[home]
        sums[home] = np.inf
        nearest = (sums / sizes[:, np.newaxis]).min(axis=0)
        return _widths(ClusterSums(own, sizes[codes[block]].astype(np.float64), nearest))

    starts = range(0, len(points), _BLOCK_POINTS)
    return np.concatenate(parallel_map(measure, starts, threads=threads))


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
def _to_groups(grouped: Floats, sizes: Ints, columns: Floats) -> Floats:
    """For each run of `sizes` rows of `grouped`, its summed distance to each of `columns`."""
    dimensions, count = columns.shape
    sums, squares = np.zeros((len(sizes), count)), np.zeros(count)
    start = 0
    for group, size in enumerate(sizes):
        for point in range(start, start + size):
            for axis in range(dimensions):
                coordinate = grouped[point, axis]
                for other in range(count):
                    squares[other] += (columns[axis, other] - coordinate) ** 2
            for other in range(count):
                sums[group, other] += np.sqrt(squares[other])
                squares[other] = 0
        start += size
    return sums
