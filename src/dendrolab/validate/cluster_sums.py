"""Each item's distances to whole clusters, for many partitions in one pass over the pairs.

Items that share a cluster in every partition form an atom. Distances are summed per atom, and each
partition then adds up atoms, not items. The cuts of one tree have as many atoms as the largest k.
"""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_index
from dendrolab.parallel import kernel

# Items are taken in blocks, so that memory stays small however many clusters there are.
_BLOCK_VALUES = 2**20


class ClusterSums(NamedTuple):
    """A row per partition and a column per item.

    `own` is the sum of distances within the item's cluster, and `size` is that cluster's size.
    `nearest` is the least mean distance to another cluster, or infinity if there is none.
    """

    own: Floats
    size: Floats
    nearest: Floats


def cluster_sums(values: Floats, partitions: Ints, *, squared: bool = False) -> ClusterSums:
    """Sum condensed `values`, or their squares. Clusters are small non-negative integers."""
    items = partitions.shape[1]
    order = np.lexsort(partitions)
    ordered = partitions[:, order]
    is_new = np.ones(items, dtype=np.bool_)
    is_new[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    atoms = np.empty(items, dtype=np.uint32)
    atoms[order] = np.cumsum(is_new) - 1
    owners = np.ascontiguousarray(ordered[:, is_new], dtype=np.int64)
    atom_sizes = np.bincount(atoms)
    sums = np.empty((3, *partitions.shape))
    step = max(16, _BLOCK_VALUES // len(atom_sizes))
    for start in range(0, items, step):
        block = slice(start, min(start + step, items))
        to_atoms = _to_atoms(values, atoms, len(atom_sizes), block.start, block.stop, squared)
        sums[:, :, block] = _to_clusters(to_atoms, atom_sizes, owners, owners.max(), atoms[block])
    return ClusterSums(*sums)


def within_spread(values: Floats, partitions: Ints, *, squared: bool = False) -> Floats:
    """For each partition, the sum over clusters of the pairs' values divided by the size.

    With `squared` Euclidean distances, this is the within-cluster sum of squares.
    """
    sums = cluster_sums(values, partitions, squared=squared)
    spread: Floats = (sums.own / sums.size).sum(axis=1) / 2
    return spread


@kernel
def _to_atoms(
    values: Floats, atoms: Ints, atom_count: int, start: int, stop: int, squared: bool
) -> Floats:
    """For each atom, its summed distance to each item from `start` to `stop`."""
    items = len(atoms)
    sums = np.zeros((atom_count, stop - start))
    # Four tallies in turn, so that a run of one atom does not wait on a single addition.
    tallies = np.zeros((atom_count, 4))
    for item in range(stop):
        row, first = pair_index(items, item, 0), max(start, item + 1)
        inside, targets = values[row + first : row + stop], sums[atoms[item], first - start :]
        for place in range(len(inside)):
            value = np.float64(inside[place])
            targets[place] += value * value if squared else value
        if item >= start:
            later, later_atoms = values[row + item + 1 : row + items], atoms[item + 1 :]
            for place in range(len(later)):
                value = np.float64(later[place])
                tallies[later_atoms[place], place & 3] += value * value if squared else value
            for atom in range(atom_count):
                for lane in range(4):
                    sums[atom, item - start] += tallies[atom, lane]
                    tallies[atom, lane] = 0
    return sums


@kernel
def _to_clusters(
    to_atoms: Floats, atom_sizes: Ints, owners: Ints, highest: int, atoms: Ints
) -> Floats:
    items = len(atoms)
    result = np.full((3, len(owners), items), np.inf)
    for partition in range(len(owners)):
        owner, nearest = owners[partition], result[2, partition]
        sums, sizes = np.zeros((highest + 1, items)), np.zeros(highest + 1)
        for atom in range(len(owner)):
            cluster = owner[atom]
            sizes[cluster] += atom_sizes[atom]
            for item in range(items):
                sums[cluster, item] += to_atoms[atom, item]
        for item in range(items):
            cluster = owner[atoms[item]]
            result[0, partition, item] = sums[cluster, item]
            result[1, partition, item] = sizes[cluster]
            sums[cluster, item] = np.inf
        for cluster in range(highest + 1):
            if sizes[cluster]:
                for item in range(items):
                    nearest[item] = min(nearest[item], sums[cluster, item] / sizes[cluster])
    return result
