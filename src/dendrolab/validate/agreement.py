"""How well two divisions of the same items agree. Each distinct integer is one group."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dataset import Labels
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.errors import InputError
from dendrolab.parallel import kernel


class _Overlaps(NamedTuple):
    """The non-empty cells of a contingency table, and its margins."""

    counts: Ints
    rows: Ints
    columns: Ints
    row_sizes: Ints
    column_sizes: Ints


def _overlaps(first: ArrayLike, second: ArrayLike) -> _Overlaps:
    _, rows, row_sizes = np.unique(first, return_inverse=True, return_counts=True)
    _, columns, column_sizes = np.unique(second, return_inverse=True, return_counts=True)
    if len(rows) != len(columns) or not len(rows):
        raise InputError(f"cannot compare groups of {len(rows):,} and {len(columns):,} items")
    cells, counts = np.unique(rows * len(column_sizes) + columns, return_counts=True)
    rows, columns = np.divmod(cells, len(column_sizes))
    return _Overlaps(counts, rows, columns, row_sizes, column_sizes)


def adjusted_rand(truth: ArrayLike, found: ArrayLike) -> float:
    """The adjusted Rand index: 1 for the same groups, and about 0 for chance agreement."""
    table = _overlaps(truth, found)
    # Python's integers, because these products pass 64 bits at about 80,000 items.
    both, first, second, pairs = (
        int((sizes * (sizes - 1)).sum()) // 2
        for sizes in (table.counts, table.row_sizes, table.column_sizes, table.counts.sum())
    )
    if both == first == second:
        return 1.0
    return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)


@kernel
def rand_table(some: Ints, others: Ints) -> Floats:
    """`adjusted_rand` between each two rows, quickly, for clusters that are small numbers."""
    table = np.ones((len(some), len(others)))
    pairs = some.shape[1] * (some.shape[1] - 1.0)
    for row, first in enumerate(some):
        for column, second in enumerate(others):
            counts = np.zeros((first.max() + 1, second.max() + 1))
            for item in range(len(first)):
                counts[first[item], second[item]] += 1
            both, down, across = (counts**2).sum(), counts.sum(axis=1), counts.sum(axis=0)
            both, one, other = (
                both - len(first),
                (down**2).sum() - len(first),
                (across**2).sum() - len(first),
            )
            if not both == one == other:
                chance = one * other / pairs
                table[row, column] = (both - chance) / ((one + other) / 2 - chance)
    return table


def normalised_mutual_information(truth: ArrayLike, found: ArrayLike) -> float:
    """Mutual information over the mean of the two entropies, from 0 to 1."""
    table = _overlaps(truth, found)
    apart = _entropy(table.row_sizes) + _entropy(table.column_sizes)
    return min(max(2 - 2 * _entropy(table.counts) / apart, 0.0), 1.0) if apart else 1.0


def _entropy(sizes: Ints) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def f_measure(truth: ArrayLike, found: ArrayLike) -> float:
    """Each true class's best F1 over the clusters found, averaged with class sizes as weights."""
    table = _overlaps(truth, found)
    scores = 2 * table.counts / (table.row_sizes[table.rows] + table.column_sizes[table.columns])
    best = np.zeros(len(table.row_sizes))
    np.maximum.at(best, table.rows, scores)
    return float(np.average(best, weights=table.row_sizes))


_MEASURES = {"ari": adjusted_rand, "nmi": normalised_mutual_information, "f": f_measure}


def with_singletons(clusters: Ints) -> Ints:
    """Give each unassigned item a cluster of its own."""
    return np.where(clusters == UNASSIGNED, -1 - np.arange(len(clusters)), clusters)


def agreement_with_labels(partition: Partition, labels: Labels) -> dict[str, float]:
    """`ari.<level>`, `nmi.<level>` and `f.<level>`, on the items that have a label at that level.

    An unassigned item counts as a cluster of one. A level that labels no item is left out.
    """
    clusters = with_singletons(partition.clusters)
    scores = {}
    for level, label_of in labels.items():
        labelled = [item for item, name in enumerate(partition.ids) if name in label_of]
        if labelled:
            codes: dict[str, int] = {}
            truth = np.array(
                [codes.setdefault(label_of[partition.ids[item]], len(codes)) for item in labelled]
            )
            for name, measure in _MEASURES.items():
                scores[f"{name}.{level}"] = measure(truth, clusters[labelled])
    return scores


def agreement_matrix(partitions: Sequence[Partition]) -> Floats:
    """The adjusted Rand index between each two partitions of the same items, in the same order."""
    if any(partition.ids != partitions[0].ids for partition in partitions):
        raise InputError("partitions must list the same items in the same order")
    clusters = [with_singletons(partition.clusters) for partition in partitions]
    matrix = np.eye(len(clusters))
    for first, second in combinations(range(len(clusters)), 2):
        score = adjusted_rand(clusters[first], clusters[second])
        matrix[first, second] = matrix[second, first] = score
    return matrix
