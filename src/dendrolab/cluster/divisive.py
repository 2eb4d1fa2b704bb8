"""Divisive trees, equal to those of R's `diana`, ties included.

Running sums of each item's distances make a split cost (items moved) x (cluster size). R adds each
sum up afresh, in item order, and its rounding settles what would otherwise be ties; so the few
items whose running sums are too close to call are added up again in that order.
"""

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import pair_index, read_row
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.core.tree import Tree
from dendrolab.errors import TooLargeError
from dendrolab.parallel import kernel

# A bound on the rounding error that each term adds to a sum, relative to the sum.
_ROUNDING = 2.0**-50
# Running sums that have shrunk by this factor have lost digits, and are made afresh.
_SHRINKAGE = 1e-3
# Adding up every tied item again would be cubic. These bound the work; up to 512 items, all are.
_RECOUNT_TERMS = 512**3
_FEWEST_RECOUNTS = 8
# Most trees read each distance a few times. Below a second's work, none is worth giving up.
_MOST_READS_EACH, _QUICK_READS = 12, 200_000_000


class CubicWorkError(TooLargeError):
    """The splinter groups keep taking nearly all items, so the tree needs cubic time."""


def diana(d: Dissimilarity | ArrayLike, *, give_up: bool = False) -> Tree:
    """Split clusters until only items are left; a split's height is the cluster's diameter.

    The item farthest from the others starts a splinter group, and items follow it while they are
    on average nearer to it than to the rest. `d` is a `Dissimilarity` or a condensed array, and is
    neither changed nor copied. Time is about quadratic, unless split after split moves nearly all
    items; with `give_up`, that raises `CubicWorkError`.

    >>> diana([1, 2, 3]).heights.tolist()
    [1.0, 3.0]
    """
    d = as_dissimilarity(d)
    budget = max(_MOST_READS_EACH * len(d) ** 2, _QUICK_READS) if give_up else np.inf
    order, diameters = _divide(d.values, len(d), float(budget))
    if not len(order):
        raise CubicWorkError("diana would take cubic time")
    # Where diameters tie, R joins neighbours from right to left, whichever split came first.
    return Tree.from_joins(d.ids, order, diameters, -np.arange(len(diameters)))


@kernel
def _divide(values: Floats, items: int, budget: float) -> tuple[Ints, Floats]:
    """The items in a row, and the diameter of the cluster that was split after each.

    The row is empty if that takes more than `budget` reads of a distance.
    """
    order = np.arange(items)
    totals = np.zeros(items)
    diameters = np.zeros(items - 1)
    # A row per cluster of two or more: its span of `order`, its parent's row, where it was split.
    clusters = np.zeros((items - 1, 4), dtype=np.int64)
    clusters[0, 1] = items
    # The largest of each cluster's totals when they were last made afresh.
    scales = np.full(items - 1, np.inf)
    known = 1
    for cluster in range(items - 1):
        start, stop = clusters[cluster, 0], clusters[cluster, 1]
        members, sums = order[start:stop], totals[start:stop]
        if _largest(sums) < _SHRINKAGE * scales[cluster]:
            scales[cluster] = _add_up(values, items, members, sums)
        error = scales[cluster] * items * _ROUNDING
        moved, reach = _splinter(values, items, members, sums, error)
        budget -= moved.sum() * len(members)
        if budget < 0:
            return order[:0], diameters
        middle = start + _regroup(members, sums, moved)
        clusters[cluster, 3], diameters[middle - 1] = middle - 1, reach
        for low, high, is_splinter in ((start, middle, moved[0]), (middle, stop, not moved[0])):
            if high - low > 1:
                clusters[known, 0], clusters[known, 1], clusters[known, 2] = low, high, cluster
                scales[known] = _largest(totals[low:high]) if is_splinter else scales[cluster]
                known += 1
    for cluster in range(items - 2, 0, -1):
        split, above = clusters[cluster, 3], clusters[clusters[cluster, 2], 3]
        diameters[above] = max(diameters[above], diameters[split])
    return order, diameters


@kernel
def _splinter(
    values: Floats, items: int, members: Ints, totals: Floats, error: float
) -> tuple[Mask, float]:
    """Which members leave, and their greatest distance to any member.

    `totals` ends as each member's sum of distances within its own part.
    """
    size = len(members)
    moved = np.zeros(size, dtype=np.bool_)
    to_splinter, row, gains = np.zeros(size), np.zeros(size), totals.copy()
    reach, doubt = 0.0, error
    for count in range(1, size):
        mover = _next_mover(values, items, members, moved, count - 1, gains, doubt)
        if mover < 0:
            break
        moved[mover] = True
        read_row(values, items, members, mover, row)
        reach = max(reach, _largest(row))
        per_rest, per_splinter = 1 / max(size - count - 1, 1), 1 / count
        doubt = error * (per_rest + per_splinter)
        for place in range(size):
            to_splinter[place] += row[place]
            gain = totals[place] * per_rest - to_splinter[place] * (per_rest + per_splinter)
            gains[place] = -np.inf if moved[place] else gain
    for place in range(size):
        totals[place] = to_splinter[place] if moved[place] else totals[place] - to_splinter[place]
    return moved, reach


@kernel
def _next_mover(
    values: Floats, items: int, members: Ints, moved: Mask, count: int, gains: Floats, doubt: float
) -> int:
    """The first member that gains most by joining the `count` that moved, or -1 if none gains."""
    best, top, second = 0, -np.inf, -np.inf
    for place in range(len(gains)):
        if gains[place] > second:
            second = min(top, gains[place])
            if gains[place] > top:
                best, top = place, gains[place]
    if count and top <= -doubt:
        return -1
    if second <= top - doubt and (top > doubt or not count):
        return best
    recounts = max(_FEWEST_RECOUNTS, _RECOUNT_TERMS // (items * len(members)))
    row = np.zeros(len(members))
    mover, most = -1, 0.0 if count else -1.0
    for place in range(len(members)):
        if place == best or (recounts > 0 and gains[place] >= top - doubt):
            recounts -= 1
            read_row(values, items, members, place, row)
            gain = _gain(row, moved, count)
            if gain > most:
                mover, most = place, gain
    return mover


@kernel
def _gain(row: Floats, moved: Mask, count: int) -> float:
    to_rest = to_splinter = 0.0
    for place in range(len(row)):
        if moved[place]:
            to_splinter += row[place]
        else:
            to_rest += row[place]
    return to_rest / (len(row) - count - 1) - to_splinter / count if count else to_rest


@kernel
def _regroup(members: Ints, totals: Floats, moved: Mask) -> int:
    """Put the first member's part in front, keeping each part in order, and return its size."""
    old_members, old_totals = members.copy(), totals.copy()
    filled = front = 0
    for part in (moved[0], not moved[0]):
        front = filled
        for place in range(len(members)):
            if moved[place] == part:
                members[filled], totals[filled] = old_members[place], old_totals[place]
                filled += 1
    return front


@kernel
def _add_up(values: Floats, items: int, members: Ints, totals: Floats) -> float:
    """Fill in each member's sum of distances to the others, and return the largest."""
    totals[:] = 0
    for place in range(len(members)):
        start, total = pair_index(items, members[place], 0), totals[place]
        for other in range(place + 1, len(members)):
            value = values[start + members[other]]
            total += value
            totals[other] += value
        totals[place] = total
    return _largest(totals)


@kernel
def _largest(values: Floats) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, value)
    return largest
