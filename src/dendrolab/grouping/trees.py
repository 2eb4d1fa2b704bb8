"""Choose the sweep's trees to read, rebuild them on some of the items, and join trees into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dendrolab.cluster.algorithms import Problem, solve
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import NO_LINKAGE, Fit, Method
from dendrolab.core.tree import Tree


class Preference(NamedTuple):
    """Linkages and metrics, best first; those not listed follow in the sweep's order."""

    linkages: tuple[str, ...]
    metrics: tuple[str, ...]

    def choose(self, fits: Sequence[Fit]) -> Fit:
        """The best of the fits. One with a tree beats any without."""

        def rank(name: str, names: tuple[str, ...]) -> int:
            return names.index(name) if name in names else len(names)

        return min(
            fits,
            key=lambda fit: (
                fit.tree is None,
                rank(fit.method.linkage, self.linkages),
                rank(fit.method.metric, self.metrics),
            ),
        )


# Remote homology is a weak signal shared by many pairs, which averages bring out.
FOR_FAMILIES = Preference(
    ("average", "weighted", "ward.D2", NO_LINKAGE, "complete"), ("profile", "evidence", "study")
)
# Ward's linkage finds the main divisions first, where the others peel off outliers.
FOR_GROUPS = Preference(
    ("ward.D2", "average", "weighted", NO_LINKAGE, "complete"),
    ("evidence", "self", "study", "profile", "euclidean", "p-distance", "edit-normalised"),
)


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

    def between(self, groups: Ints) -> "Merges":
        """Only the merges that join different groups, each of which must be a clade."""
        crossing = groups[self.pairs[:, 0]] != groups[self.pairs[:, 1]]
        return Merges(self.pairs[crossing], self.heights[crossing])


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
        """Cluster each of the items' `groups` on its own, and link the groups by `joins`.

        Heights on two dissimilarities do not compare, so the joins go just above every other
        merge and every distance.
        """
        parts = [
            Merges.of(self.build(items[members]), members)
            for members in members_of(groups)
            if len(members) > 1
        ]
        top = max([self.farthest, *(part.heights[-1] for part in parts)]) or 1.0
        lifted = top * (1.1 + 0.1 * joins.heights / (joins.heights.max(initial=0) or 1.0))
        ids = tuple(self.d.ids[item] for item in items.tolist())
        return join_merges(ids, [*parts, Merges(joins.pairs, lifted)])


def members_of(clusters: Ints) -> list[Ints]:
    """The items of each cluster, in the order of the clusters' numbers."""
    order = np.argsort(clusters, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1)
