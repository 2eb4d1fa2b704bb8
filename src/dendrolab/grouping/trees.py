"""Rebuild a sweep's trees on some of the items, prune them, and join trees into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dendrolab.cluster.algorithms import Problem, solve
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import Method
from dendrolab.core.tree import Tree

# Small groups are clustered together, up to so many items, to spare the cost of many calls.
_BATCH = 128


class Merges(NamedTuple):
    """Part of a tree: for each merge, lowest first, an item from either side and the height."""

    pairs: Ints
    heights: Floats

    @classmethod
    def of(cls, tree: Tree, items: Ints) -> "Merges":
        """The merges of a tree whose leaves are `items`."""
        order, joins = tree.layout()
        leaves, places = items[order], np.argsort(joins)
        return cls(np.column_stack((leaves[places], leaves[places + 1])), tree.heights)

    @classmethod
    def onto(cls, member: int, items: Ints, height: float) -> "Merges":
        """The `items` join the cluster of `member` one by one, all at one height."""
        pairs = np.column_stack((np.full(len(items), member), items))
        return cls(pairs, np.full(len(items), height))

    @classmethod
    def between(cls, tree: Tree, groups: Ints) -> "Merges":
        """The merges of a tree that join different groups, each of which must be a clade."""
        pairs, heights = cls.of(tree, np.arange(len(tree)))
        crossing = groups[pairs[:, 0]] != groups[pairs[:, 1]]
        return cls(pairs[crossing], heights[crossing])


def prune_within(tree: Tree, groups: Ints) -> Merges:
    """The merges that remain of a tree when it is pruned to each group in turn."""
    order, joins = tree.layout()
    places = np.argsort(groups[order], kind="stable")
    kept = np.flatnonzero(np.diff(groups[order[places]]) == 0)
    if not len(kept):
        return Merges(np.empty((0, 2), dtype=np.int64), np.empty(0))
    # Two leaves meet at the highest join between their places.
    merges = np.maximum.reduceat(np.append(joins, 0), places)[kept]
    ranked = np.argsort(merges, kind="stable")
    pairs = np.column_stack((order[places[kept]], order[places[kept + 1]]))
    return Merges(pairs[ranked], tree.heights[merges[ranked]])


def join_merges(ids: tuple[str, ...], parts: Sequence[Merges]) -> Tree:
    """The tree of all these merges. At equal heights, earlier parts merge first."""
    pairs, heights = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(heights, kind="stable")
    return Tree.from_merges(ids, pairs[order], heights[order])


@dataclass(frozen=True, eq=False, repr=False)
class Recipe:
    """A method that makes trees, and its dissimilarity."""

    method: Method
    d: Dissimilarity

    @cached_property
    def farthest(self) -> float:
        return float(self.d.values.max())

    def build(self, items: Ints) -> Tree:
        """Cluster two or more of the items afresh."""
        problem = Problem(self.d.take(items.tolist()), None, ())
        tree, _ = solve(problem, self.method.algorithm, self.method.linkage)
        assert tree is not None
        return tree

    def build_within(self, items: Ints, groups: Ints, joins: Merges) -> Tree:
        """Cluster each of the items' `groups` afresh, and link the groups by `joins`."""
        sizes = np.bincount(groups)
        batches = np.cumsum(np.minimum(sizes, _BATCH))[groups] // _BATCH
        parts = []
        for members in members_of(batches):
            if len(members) > 1:
                pairs, heights = prune_within(self.build(items[members]), groups[members])
                parts.append(Merges(members[pairs], heights))
        return self.link(items, parts, joins)

    def link(self, items: Ints, parts: Sequence[Merges], joins: Merges) -> Tree:
        """One tree of this method's `parts` and another's `joins`.

        Heights on two dissimilarities do not compare, so the joins go just above every other
        merge and every distance.
        """
        top = max([self.farthest, *(part.heights.max(initial=0) for part in parts)]) or 1.0
        lifted = top * (1.1 + 0.1 * joins.heights / (joins.heights.max(initial=0) or 1.0))
        ids = tuple(self.d.ids[item] for item in items.tolist())
        return join_merges(ids, [*parts, Merges(joins.pairs, lifted)])


def members_of(clusters: Ints) -> list[Ints]:
    """The items of each cluster, in the order of the clusters' numbers."""
    order = np.argsort(clusters, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1)
