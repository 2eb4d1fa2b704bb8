"""Each cell's nearest cells, and the graph of how many they share."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.parallel import parallel_map

PRUNE_BELOW = 1 / 15
_BLOCK = 64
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
    cells = len(points)
    count = min(count, cells)
    candidates = min(candidates or cells, cells)
    norms = (points**2).sum(axis=1)
    # One product then gives each squared distance, less the row's own norm.
    rows = np.column_stack([-2 * points, np.ones(cells)])
    columns = np.vstack([points.T, norms])

    def search(first: int) -> tuple[Ints, Floats]:
        own = np.arange(first, min(first + _BLOCK, cells))
        distances = rows[own] @ columns
        distances[own - first, own] = -np.inf
        close = np.argpartition(distances, count - 1)[:, :count]
        order = np.lexsort((close, np.take_along_axis(distances, close, axis=1)))
        distances.partition(candidates - 1)
        reach = distances[:, candidates - 1] + norms[own] * (1 + 1e-9)
        return np.take_along_axis(close, order, axis=1).astype(np.int32), reach + 1e-9

    with threadpool_limits(1):
        nearest, reach = zip(
            *parallel_map(search, range(0, cells, _BLOCK), threads=threads), strict=True
        )
    return Neighbours(points, np.vstack(nearest), np.concatenate(reach))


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
