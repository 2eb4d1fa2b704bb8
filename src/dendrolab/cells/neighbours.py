"""Each cell's nearest cells, and the graph of how many they share."""

from dataclasses import dataclass
from math import isqrt

import numpy as np
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.parallel import kernel, parallel_map

PRUNE_BELOW = 1 / 15
_BLOCK = 32
_STRIDE = 16
_GRAPH_BLOCK = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours:
    """`nearest` lists cells by distance, each cell first in its own row.

    `reach` is the squared distance within which a cell may have edges.
    """

    points: Floats
    nearest: Ints
    reach: Floats

    def among(self, kept: Mask) -> "Neighbours":
        """The lists of the kept cells, renumbered, with the others removed and -1 as padding."""
        renumbered = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)[self.nearest[kept]]
        order = np.argsort(renumbered < 0, axis=1, kind="stable")
        nearest = np.take_along_axis(renumbered, order, axis=1)
        return Neighbours(self.points[kept], nearest, self.reach[kept])


def find_neighbours(
    points: Floats, count: int, *, candidates: int | None = None, threads: int | None = None
) -> Neighbours:
    """The exact `count` nearest cells; edges may reach the `candidates` nearest, or else any."""
    count = min(count, len(points))
    candidates = min(candidates or len(points), len(points))
    nearest, reach = _search(points, points, count, candidates, threads)
    return Neighbours(points, nearest, reach)


def nearest_among(
    points: Floats, others: Floats, count: int, *, threads: int | None = None
) -> Ints:
    """For each point, the `count` nearest of the `others`, or all if they are fewer."""
    count = min(count, len(others))
    return _search(points, others, count, count, threads)[0]


def _search(
    points: Floats, others: Floats, count: int, rank: int, threads: int | None
) -> tuple[Ints, Floats]:
    """The nearest `count` of the others, and the squared distance of the one at `rank`."""
    # One product then gives each squared distance, less the row's own norm.
    rows = np.column_stack([-2 * points, np.ones(len(points))])
    columns = np.vstack([others.T, (others**2).sum(axis=1)])
    wanted = max(count, rank)
    # A sample of each row gives a bound under which, nearly always, all the wanted ones lie.
    sampled = wanted // _STRIDE + 3 * isqrt(wanted // _STRIDE) + 4

    def search(first: int) -> tuple[Ints, Floats]:
        distances = rows[first : first + _BLOCK] @ columns
        if points is others:
            np.fill_diagonal(distances[:, first:], -np.inf)
        sample = distances[:, ::_STRIDE]
        place = min(sampled, sample.shape[1] - 1)
        close, values = _under(distances, np.partition(sample, place)[:, place].copy(), wanted)
        reach = np.partition(values, rank - 1)[:, rank - 1].copy()
        chosen = np.sort(np.argpartition(values, count - 1)[:, :count])
        order = np.argsort(np.take_along_axis(values, chosen, axis=1), kind="stable")
        return np.take_along_axis(close, np.take_along_axis(chosen, order, axis=1), axis=1), reach

    with threadpool_limits(1):
        nearest, reach = zip(
            *parallel_map(search, range(0, len(points), _BLOCK), threads=threads), strict=True
        )
    return np.vstack(nearest), np.concatenate(reach) + (points**2).sum(axis=1) * (1 + 1e-9) + 1e-9


@kernel
def _under(distances: Floats, bounds: Floats, fewest: int) -> tuple[Ints, Floats]:
    """Each row's columns and values up to its bound, or all if those are too few; then infinity."""
    rows, columns = distances.shape
    found, counts = np.empty((rows, columns + 1), np.int32), np.zeros(rows, np.int64)
    for row in range(rows):
        bound = bounds[row]
        while counts[row] < fewest:
            count = 0
            for column in range(columns):
                if not distances[row, column] > bound:
                    found[row, count] = column
                    count += 1
            counts[row], bound = count, np.inf
    values = np.full((rows, counts.max()), np.inf)
    for row in range(rows):
        for place in range(counts[row]):
            values[row, place] = distances[row, found[row, place]]
    return found[:, : values.shape[1]], values


def shared_neighbour_graph(neighbours: Neighbours, k: int) -> csr_array:
    """A symmetric graph of the Jaccard similarity between the cells' sets of `k` neighbours.

    A cell counts as one of its own neighbours. Weights under 1/15 are dropped, and so is an edge
    that lies beyond the reach of both its cells.
    """
    nearest = neighbours.nearest[:, :k]
    cells = len(nearest)
    listed = nearest >= 0
    starts = np.append(0, np.cumsum(listed.sum(axis=1))).astype(np.int32)
    sets = csr_array((np.ones(starts[-1]), nearest[listed], starts), shape=(cells, cells))
    holders = sets.T.tocsr()

    def edges_from(first: int) -> csr_array:
        shared = sets[first : first + _GRAPH_BLOCK] @ holders
        shared.data /= 2 * k - shared.data
        shared.data[shared.data < PRUNE_BELOW] = 0
        shared.eliminate_zeros()
        source = first + np.repeat(np.arange(shared.shape[0]), np.diff(shared.indptr))
        target = shared.indices
        squared = sum((axis[source] - axis[target]) ** 2 for axis in neighbours.points.T)
        reach = np.maximum(neighbours.reach[source], neighbours.reach[target])
        shared.data[(source == target) | (squared > reach)] = 0
        shared.eliminate_zeros()
        return shared

    return vstack([edges_from(first) for first in range(0, cells, _GRAPH_BLOCK)], format="csr")
