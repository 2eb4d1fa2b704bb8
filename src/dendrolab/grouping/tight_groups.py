"""The fine level: tight groups such as orthologues, by the silhouette."""

from math import sqrt

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import item_count, pair_index
from dendrolab.core.kinship import Kinship
from dendrolab.grouping.clades import Clades
from dendrolab.parallel import kernel

# Every pair of near copies is tight, so past this times the root of a family's size, each further
# group counts against a cut. Cuts are tried up to a multiple of that.
_USUAL_GROUPS, _TRIED = 2.0, 3


def cut_tight_groups(
    clades: Clades, kinship: Kinship, families: Ints, divisions: Mask, real: Mask
) -> tuple[Mask, Floats]:
    """Cut each family's divisions at the one height that gives the best silhouette.

    Also gives the mean silhouettes of the divisions and of that cut. A family left whole is held
    against strangers, at a likeness of 0. A merge is undone only for the sake of a `real` one.
    """
    leaves, is_given = clades.items[clades.order], ~divisions[clades.joins]
    ranks = clades.joins + len(leaves) * is_given
    starts = np.flatnonzero(np.diff(families[clades.order], prepend=-1, append=-1))
    items, is_cut = item_count(kinship.likeness), np.zeros(len(ranks), dtype=np.bool_)
    # Sorted here, since a sort takes seconds to compile. The join after a family comes last in it.
    family = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    turns = np.lexsort((-ranks, np.diff(family), family[:-1])) - starts[family[:-1]]
    widths = _cut_each(
        kinship.likeness, items, leaves, turns, is_given, starts, _USUAL_GROUPS, is_cut
    )
    undone = ~divisions
    undone[clades.joins[is_cut]] |= real[clades.joins[is_cut]]
    return clades.cutting(undone), widths / len(leaves)


@kernel
def _cut_each(
    likeness: Floats,
    items: int,
    leaves: Ints,
    turns: Ints,
    is_given: Mask,
    starts: Ints,
    usual_groups: float,
    is_cut: Mask,
) -> Floats:
    """A family is a run of `leaves`, and its joins are undone in the order of its `turns`."""
    totals = np.zeros(2)
    for family in range(len(starts) - 1):
        start, stop = starts[family], starts[family + 1]
        usual, fewest = usual_groups * sqrt(stop - start), is_given[start : stop - 1].sum()
        most = max(fewest, min(stop - start - 1, int(_TRIED * usual)))
        places = turns[start : start + most]
        widths = _widths(likeness, items, leaves[start:stop], places)
        best, least = fewest, np.inf
        for cuts in range(fewest, most + 1):
            looseness = (1 - widths[cuts]) * max(1, (cuts + 1) / usual)
            if looseness < least:
                best, least = cuts, looseness
        for place in places[:best]:
            is_cut[start + place] = True
        totals[0] += widths[fewest] * (stop - start)
        totals[1] += widths[best] * (stop - start)
    return totals


@kernel
def _widths(likeness: Floats, items: int, members: Ints, places: Ints) -> Floats:
    """The mean silhouette when the row of members is cut after the first 0, 1, ... `places`."""
    count, groups = len(members), len(places) + 1
    home = np.zeros(count, dtype=np.int64)
    for place in places:
        for member in range(place + 1, count):
            home[member] += 1
    sums, sizes = np.zeros((count, groups)), np.zeros(groups)
    for first, item in enumerate(members):
        sizes[home[first]] += 1
        row = pair_index(items, item, 0)
        for second, other in enumerate(members):
            if other > item:
                sums[first, home[second]] += 1 - likeness[row + other]
                sums[second, home[first]] += 1 - likeness[row + other]
    widths, nearest, apart = np.zeros(groups), np.full(count, -1), np.ones(count)
    for cuts in range(groups - 1, -1, -1):
        for member in range(count):
            if nearest[member] < 0:
                nearest[member], apart[member] = home[member], 1.0
                for group in range(groups):
                    mean = sums[member, group] / sizes[group] if sizes[group] else 1.0
                    if group != home[member] and mean < apart[member]:
                        nearest[member], apart[member] = group, mean
            if sizes[home[member]] > 1:
                within = sums[member, home[member]] / (sizes[home[member]] - 1)
                widths[cuts] += (apart[member] - within) / max(apart[member], within, 1e-9) / count
        if cuts:
            left, right = home[places[cuts - 1]], home[places[cuts - 1] + 1]
            sizes[left], sizes[right] = sizes[left] + sizes[right], 0
            for member in range(count):
                sums[member, left] += sums[member, right]
                home[member] = left if home[member] == right else home[member]
                # A union is never nearer than the nearer of its parts.
                if nearest[member] == left or nearest[member] == right:
                    nearest[member] = -1
    return widths
