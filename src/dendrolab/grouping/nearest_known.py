"""The known items that lie nearest to each new one, by any dissimilarity."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import squareform

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.grouping.placement import Nearest

_BLOCK, _KEPT = 512, 200
# In interquartile ranges: Tukey's fence for outliers, and the room past a cluster's loneliest.
_FENCE, _ROOM = 1.5, 0.5


def nearest_by(
    measure: Callable[[list[int]], Dissimilarity], known: Ints, new: Ints
) -> list[Nearest]:
    """`measure` gives the distances among some items, numbered as in `known` and `new`."""

    def between(rows: Ints, columns: Ints) -> Floats:
        square = squareform(measure([*rows, *columns]).values)
        return np.asarray(square[: len(rows), len(rows) :])

    found = []
    for rows in _blocks(new):
        for distances in np.hstack([between(rows, columns) for columns in _blocks(known)]):
            order = np.argsort(distances, kind="stable")[:_KEPT]
            found.append(Nearest(known[order], distances[order]))
    return found


def _blocks(rows: Ints) -> list[Ints]:
    return np.array_split(rows, -(-len(rows) // _BLOCK))


def reaches(neighbour_distances: Floats, clusters: Ints) -> dict[int, float]:
    """How far from its nearest member a new item may lie and still belong, for each cluster.

    That is somewhat past its loneliest member, and at least an outlier's distance in the whole set.
    A member's own copies do not count as its neighbours.
    """
    gaps = np.where(neighbour_distances > 0, neighbour_distances, np.inf).min(axis=1)
    clusters, gaps = clusters[np.isfinite(gaps)], gaps[np.isfinite(gaps)]
    if not len(gaps):
        return {}
    lower, upper = np.quantile(gaps, [0.25, 0.75])
    fence = upper + _FENCE * (upper - lower)
    return {
        number: float(max(fence, gaps[clusters == number].max() + _ROOM * (upper - lower)))
        for number in np.unique(clusters).tolist()
    }
