"""Sums over a tree's clades, and the choice of clades as clusters.

A cut may cross different branches at different heights. It is held as a mask of the merges that
lie inside clusters.
"""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import item_count, pair_index
from dendrolab.core.tree import Tree
from dendrolab.parallel import kernel


class Weighing(NamedTuple):
    """Each item of a pair adds the value above its floor, up to `cap`, times its scale."""

    floors: Floats
    scales: Floats
    cap: float = np.inf


class Clades:
    """A tree whose leaves are `items`, given as positions in a set that may be larger."""

    def __init__(self, tree: Tree, items: Ints) -> None:
        self.items = items
        self.children = tree.children
        self.order, self.joins = tree.layout()
        self.whole = np.ones(len(tree) - 1, dtype=np.bool_)
        self.sizes = self.side_totals(per_leaf=np.ones(len(tree)))

    def side_totals(
        self, *, per_leaf: Floats | None = None, per_merge: Floats | None = None
    ) -> Floats:
        """For each merge, the total over all that is below its left side and its right side."""
        leaves = len(self.items)
        totals = np.zeros(2 * leaves - 1)
        totals[:leaves] = 0 if per_leaf is None else per_leaf
        totals[leaves:] = 0 if per_merge is None else per_merge
        _add_upwards(self.children, totals)
        return totals[self.children]

    def pair_sums(
        self, pairs: Floats, inside: Mask, weighing: Weighing | None = None
    ) -> tuple[Floats, Floats]:
        """Sum condensed values over the pairs that each merge `inside` joins, and each leaf's."""
        items = item_count(pairs)
        floors, scales, cap = weighing or Weighing(np.zeros(items), np.full(items, 0.5))
        leaves = self.items[self.order]
        across, around = _pair_sums(pairs, floors, scales, cap, leaves, self.joins, inside)
        return across, around[np.argsort(self.order)]

    def best_cut(self, gains: Floats, inside: Mask) -> Mask:
        """The cut within `inside` whose merges have the highest total gain."""
        return _best_cut(self.children, np.where(inside, gains, -np.inf))

    def cutting(self, merges: Mask) -> Mask:
        """The cut that undoes these merges, and so those above them, but no other."""
        below = self.side_totals(per_merge=merges.astype(np.float64)).sum(axis=1)
        return np.asarray(~merges & (below == 0))

    def clusters(self, inside: Mask) -> Ints:
        """Each leaf's cluster, numbered from 1."""
        clusters = np.ones(len(self.items), dtype=np.int64)
        clusters[self.order[1:]] += np.cumsum(~inside[self.joins])
        return clusters

    def cut_of(self, clusters: Ints) -> Mask:
        """The cut that gives `clusters`, each of which must be a clade."""
        inside = np.empty_like(self.whole)
        inside[self.joins] = np.diff(clusters[self.order]) == 0
        return inside

    def sides(self, merge: int) -> tuple[Ints, Ints]:
        """The leaves on the left and on the right of a merge."""
        place, (left, right) = np.argsort(self.joins)[merge] + 1, self.sizes[merge].astype(np.int64)
        return self.order[place - left : place], self.order[place : place + right]

    def leaf_under(self) -> Ints:
        """One leaf under each merge."""
        return self.order[np.argsort(self.joins)]


@kernel
def _add_upwards(children: Ints, totals: Floats) -> None:
    for merge in range(len(children)):
        below = totals[children[merge, 0]] + totals[children[merge, 1]]
        totals[len(children) + 1 + merge] += below


@kernel
def _pair_sums(
    pairs: Floats,
    floors: Floats,
    scales: Floats,
    cap: float,
    leaves: Ints,
    joins: Ints,
    inside: Mask,
) -> tuple[Floats, Floats]:
    across, around = np.zeros(len(joins)), np.zeros(len(leaves))
    for place, item in enumerate(leaves):
        if item == len(scales) - 1:
            continue
        row, total = pair_index(len(scales), item, 0), 0.0
        floor, scale = floors[item], scales[item]
        # Walk outwards from the leaf: the highest join passed is where the two leaves meet. Only
        # later items count, so that reading stays within one row, and without a branch.
        for step, stop in ((1, len(leaves)), (-1, -1)):
            merge, run = -1, 0.0
            for other in range(place + step, stop, step):
                # Unsigned positions spare numba's check for negative ones.
                at, join = np.uint64(other), joins[np.uint64(other - (step > 0))]
                if join > merge:
                    across[merge] += run
                    merge, total, run = join, total + run, 0.0
                    if not inside[merge]:
                        break
                partner = np.uint64(leaves[at])
                value = min(pairs[np.uint64(row + max(leaves[at], item + 1))], cap)
                weight = max(value - floor, 0) * scale
                weight += max(value - floors[partner], 0) * scales[partner]
                weight *= leaves[at] > item
                around[at] += weight
                run += weight
            across[merge] += run
            total += run
        around[place] += total
    return across, around


@kernel
def _best_cut(children: Ints, gains: Floats) -> Mask:
    leaves = len(children) + 1
    united, best = np.zeros(2 * leaves - 1), np.zeros(2 * leaves - 1)
    inside = np.zeros(2 * leaves - 1, dtype=np.bool_)
    for merge in range(leaves - 1):
        left, right, node = children[merge, 0], children[merge, 1], leaves + merge
        united[node] = united[left] + united[right] + gains[merge]
        inside[node] = united[node] >= best[left] + best[right]
        best[node] = max(united[node], best[left] + best[right])
    for merge in range(leaves - 2, -1, -1):
        if inside[leaves + merge]:
            inside[children[merge, 0]] = inside[children[merge, 1]] = True
    return inside[leaves:]
