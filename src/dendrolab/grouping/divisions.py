"""The medium level: each family's main divisions, by modularity."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import read_row
from dendrolab.core.kinship import CERTAIN_BITS, Kinship
from dendrolab.grouping.clades import Clades, Weighing
from dendrolab.parallel import kernel

# A sequence's neighbours are this share of its family, and at least so many.
_NEIGHBOURS, _FEWEST_NEIGHBOURS = 0.3, 4
# A division must add as much modularity as this many sequences hold.
_COST = 0.5
# The best split of a family with no structure has a gap of up to this many standard errors.
_NOISE = 9.0


def neighbour_weights(kinship: Kinship, items: Ints, families: Ints, reach: float = 1) -> Weighing:
    """Each sequence shares one vote among its neighbours, by how far they beat the next nearest."""
    order = np.lexsort((items, families))
    starts = np.flatnonzero(np.diff(families[order], prepend=-1, append=-1))
    floors, scales = np.zeros((2, len(kinship.own)))
    _weigh(
        kinship.likeness,
        items[order],
        starts,
        reach * _NEIGHBOURS,
        _FEWEST_NEIGHBOURS,
        floors,
        scales,
    )
    return Weighing(floors, scales)


def modularity_gains(clades: Clades, kinship: Kinship, families: Ints, votes: Weighing) -> Floats:
    """What undoing each merge adds to its family's modularity, as a mean over all sequences."""
    inside = clades.cut_of(families)
    across, degrees = clades.pair_sums(kinship.likeness, inside, votes)
    totals = np.maximum(np.bincount(families, degrees), 1e-9)[families[clades.leaf_under()]]
    expected = clades.side_totals(per_leaf=degrees).prod(axis=1) / totals
    return np.asarray((expected - across - _COST) * inside / len(families))


def cut_divisions(clades: Clades, families: Ints, gains: Floats, real: Mask) -> Mask:
    """The most modular cut within the families. A merge is undone only for a `real` one's sake."""
    inside = clades.cut_of(families)
    undone = ~clades.best_cut(-gains, inside)
    return clades.cutting(~inside | (undone & real & (clades.sizes.min(axis=1) > 1)))


def real_gaps(clades: Clades, kinship: Kinship, families: Ints) -> Mask:
    """The merges whose sides are more alike within than across, beyond noise and by enough bits."""
    across, _ = clades.pair_sums(kinship.likeness, clades.cut_of(families))
    sizes = clades.sizes
    pairs = sizes * (sizes - 1) / 2
    sides = np.maximum((pairs > 0).sum(axis=1), 1)
    within = (clades.side_totals(per_merge=across) / np.maximum(pairs, 1)).sum(axis=1) / sides
    members = sizes.sum(axis=1)
    # The shortest members make most of the noise, hence the harmonic mean.
    own = members / clades.side_totals(per_leaf=1 / kinship.own[clades.items]).sum(axis=1)
    noise = _NOISE * (1 - within) / np.sqrt(own * members)
    needed = noise + CERTAIN_BITS / own
    return np.asarray(within - across / sizes.prod(axis=1) > needed)


@kernel
def _weigh(
    likeness: Floats,
    items: Ints,
    starts: Ints,
    share: float,
    fewest: int,
    floors: Floats,
    scales: Floats,
) -> None:
    for family in range(len(starts) - 1):
        members = items[starts[family] : starts[family + 1]]
        row, count = np.empty(len(members)), max(int(share * len(members)), fewest)
        for place, item in enumerate(members):
            read_row(likeness, len(floors), members, place, row)
            if count < len(members):
                # The floor lies below any tie, or copies would have no neighbours.
                farthest = _select(row, len(row) - count)
                for value in row:
                    floors[item] = max(floors[item], value * (value < farthest))
            total = 0.0
            for value in row:
                total += max(value - floors[item], 0)
            scales[item] = 1 / total if total else 0


@kernel
def _select(values: Floats, rank: int) -> float:
    """The value of this rank, reordering the rest. `np.partition` takes seconds to compile."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    found: float = values[rank]
    return found
