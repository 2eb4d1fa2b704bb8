"""Which genes tell clusters apart.

The clusters were found in the same values, so a p-value would overstate the evidence: genes are
ranked and counted by effect, and none is given.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.expression import Expression, with_data
from dendrolab.core.arrays import Floats, Ints

_LEAST_FOLD = 1.5
_LEAST_Z = 4


@dataclass(frozen=True)
class Marker:
    """A row of the counts that is higher in `cluster` than in the other cells.

    `effect` is Cohen's d on the log values; `inside` and `outside` are shares of cells with it.
    """

    cluster: int
    gene: int
    effect: float
    log2_fold: float
    inside: float
    outside: float


def find_markers(expression: Expression, clusters: Ints, *, most: int = 25) -> list[Marker]:
    """The strongest markers of each of the clusters 0, 1, ..., the strongest first."""
    if not clusters.any():
        return []
    values, sizes = expression.values, np.bincount(clusters)

    def own_and_rest(data: Floats) -> tuple[Floats, Floats]:
        sums = _sums(with_data(values, data), clusters)
        return sums / sizes, (sums.sum(axis=1, keepdims=True) - sums) / (len(clusters) - sizes)

    mean, mean_rest = own_and_rest(values.data)
    square, square_rest = own_and_rest(values.data**2)
    inside, outside = own_and_rest(np.sign(values.data))
    level, level_rest = own_and_rest(expression.unlogged().data)
    variance = np.maximum((square - mean**2 + square_rest - mean_rest**2) / 2, 1e-6)
    effect = (mean - mean_rest) / np.sqrt(variance)
    effect[expression.spikes] = 0
    # One cell's worth is added, so that a gene absent elsewhere has a finite fold.
    fold = np.log2((level + 1 / sizes) / (level_rest + 1 / (len(clusters) - sizes)))
    return [
        Marker(
            cluster,
            int(expression.genes[row]),
            *(float(column[row, cluster]) for column in (effect, fold, inside, outside)),
        )
        for cluster in range(len(sizes))
        for row in np.argsort(-effect[:, cluster], kind="stable")[:most]
        if effect[row, cluster] > 0
    ]


def separating_genes(unlogged: csr_array, clusters: Ints) -> int | None:
    """How many genes differ between the two most alike clusters; None for a single cluster.

    A gene differs if its means are 1.5-fold and 4 standard errors apart. Means of unlogged values
    are used because, unlike those of logs, they do not drift with a cell's depth.
    """
    sizes = np.bincount(clusters)
    mean = _sums(unlogged, clusters) / sizes
    error = (_sums(with_data(unlogged, unlogged.data**2), clusters) / sizes - mean**2) / sizes

    def fewest_against_earlier(cluster: int) -> int:
        high = np.maximum(mean[:, :cluster], mean[:, [cluster]])
        low = np.minimum(mean[:, :cluster], mean[:, [cluster]])
        clear = (high - low) ** 2 > _LEAST_Z**2 * (error[:, :cluster] + error[:, [cluster]])
        return int((clear & (high > _LEAST_FOLD * low)).sum(axis=0).min())

    return min(map(fewest_against_earlier, range(1, len(sizes))), default=None)


def _sums(values: csr_array, clusters: Ints) -> Floats:
    """Each row's sum over each cluster: duplicate entries add up when made dense."""
    columns = clusters.astype(values.indices.dtype)[values.indices]
    shape = (values.shape[0], clusters.max() + 1)
    return np.asarray(csr_array((values.data, columns, values.indptr), shape, float).toarray())
