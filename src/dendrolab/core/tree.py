"""A dendrogram."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isclose, isnan, nan
from typing import Self

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.newick_text import newick_names, newick_text
from dendrolab.errors import InputError
from dendrolab.parallel import kernel

# Heights that are equal on paper differ by rounding after a few Lance-Williams updates.
TIE_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """Merges from lowest to highest, in SciPy's form: a row is (node, node, height, size).

    Cutting a tree or writing it out takes time linear in the number of items.

    Parameters
    ----------
    ids
        The items, which are nodes 0 to n - 1.
    linkage_matrix
        The merges. Row r makes node n + r.

    Examples
    --------
    >>> tree = Tree(["a", "b", "c"], [[0, 1, 2.0, 2], [2, 3, 6.0, 3]])
    >>> tree.cut(2).tolist(), tree.newick()
    ([1, 1, 2], '(c:3,(a:1,b:1):2);')
    """

    ids: tuple[str, ...]
    linkage_matrix: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", tuple(map(str, self.ids)))
        object.__setattr__(self, "linkage_matrix", np.asarray(self.linkage_matrix, np.float64))

    @classmethod
    def from_merges(cls, ids: tuple[str, ...], pairs: Ints, heights: Floats) -> Self:
        """Build a tree from its merges in order, each given as one item from either side."""
        return cls(ids, _link(np.ascontiguousarray(pairs, dtype=np.int64), heights))

    @classmethod
    def from_joins(cls, ids: tuple[str, ...], order: Ints, heights: Floats, ranks: Ints) -> Self:
        """Build a tree from leaves in a row and the height at which each joins the next.

        Among equal heights, the join with the lower rank is made first.
        """
        joins = np.lexsort((ranks, heights))
        pairs = np.column_stack((order[joins], order[joins + 1]))
        return cls.from_merges(ids, pairs, heights[joins])

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Tree of {len(self):,} leaves>"

    @property
    def heights(self) -> Floats:
        """The height of each merge; they never fall."""
        return self.linkage_matrix[:, 2]

    @property
    def children(self) -> Ints:
        """The two nodes of each merge."""
        return self.linkage_matrix[:, :2].astype(np.int64)

    @property
    def coefficient(self) -> float:
        """R's agglomerative or divisive coefficient; NaN when every height is 0."""
        if self.heights[-1] == 0:
            return nan
        leaves_joined = (self.children < len(self)).sum(axis=1)
        return float(1 - (leaves_joined * self.heights).sum() / self.heights[-1] / len(self))

    @property
    def leaf_order(self) -> Ints:
        """The items from left to right, as drawn."""
        return self.layout()[0]

    def layout(self) -> tuple[Ints, Ints]:
        """The items from left to right, and the merge that joins each to the next."""
        return _layout(self.linkage_matrix)

    def cut(self, k: int) -> Ints:
        """Each item's cluster, 1 to `k` in order of first appearance, as R's `cutree` gives."""
        clusters: Ints = self.cuts([k])[0]
        return clusters

    def cuts(self, ks: Iterable[int]) -> Ints:
        """One row per k, each as `cut` gives it."""
        wanted = list(ks)
        for k in wanted:
            check_k(k, len(self))
        return _cuts(self.linkage_matrix, np.array(wanted, dtype=np.int64))

    def cut_at(self, height: float) -> Ints:
        """The clusters made by the merges at or below `height`, numbered as by `cut`."""
        if isnan(height):
            raise InputError("the cut height must be a number")
        merges = np.searchsorted(self.heights, height * (1 + TIE_TOLERANCE), side="right")
        return self.cut(len(self) - int(merges))

    def cut_is_tied(self, k: int) -> bool:
        """Whether the cut falls among merges of one height, so that a tie rule decided it."""
        check_k(k, len(self))
        return 1 < k < len(self) and isclose(
            self.heights[-k], self.heights[1 - k], rel_tol=TIE_TOLERANCE
        )

    def take(self, chosen: Iterable[int]) -> Self:
        """Prune to the chosen items, in the order given; they join at the same heights."""
        kept = list(chosen)
        if len(set(kept)) < max(len(kept), 2):
            raise InputError("a tree needs at least two leaves, each chosen once")
        order, joins = self.layout()
        places = np.argsort(order)[kept]
        new_order = np.argsort(places)
        places = places[new_order]
        merges = np.maximum.reduceat(joins[: places[-1]], places[:-1])
        ids = tuple(self.ids[item] for item in kept)
        return self.from_joins(ids, new_order, self.heights[merges], merges)

    def newick(self, support: Floats | None = None, plain: bool = False) -> str:
        """Newick text in which the path between two tips is as long as their merge is high.

        `support` labels the nodes: a value per merge, NaN for none. `plain` replaces awkward
        characters in names with underscores, for readers that do not understand quotes.
        """
        return newick_text(newick_names(self.ids, plain), self.linkage_matrix, support)


def check_k(k: int, items: int) -> None:
    """Refuse a number of clusters that the items cannot form."""
    if not 1 <= k <= items or k != int(k):
        raise InputError(f"cannot make {k} clusters of {items:,} items; k is from 1 to {items:,}")


@kernel
def _link(pairs: Ints, heights: Floats) -> Floats:
    items = len(pairs) + 1
    matrix = np.zeros((items - 1, 4))
    parent = np.arange(2 * items - 1)
    for merge in range(items - 1):
        for side in range(2):
            node = pairs[merge, side]
            while parent[node] != node:
                parent[node] = parent[parent[node]]
                node = parent[node]
            parent[node] = items + merge
            matrix[merge, side] = node
            matrix[merge, 3] += 1 if node < items else matrix[node - items, 3]
        if matrix[merge, 0] > matrix[merge, 1]:
            matrix[merge, 0], matrix[merge, 1] = matrix[merge, 1], matrix[merge, 0]
        matrix[merge, 2] = heights[merge]
    return matrix


@kernel
def _layout(matrix: Floats) -> tuple[Ints, Ints]:
    items = len(matrix) + 1
    start = np.zeros(2 * items - 1, dtype=np.int64)
    order = np.zeros(items, dtype=np.int64)
    joins = np.zeros(items - 1, dtype=np.int64)
    for merge in range(items - 2, -1, -1):
        left, right = int(matrix[merge, 0]), int(matrix[merge, 1])
        start[left] = start[items + merge]
        start[right] = start[left] + (1 if left < items else int(matrix[left - items, 3]))
        joins[start[right] - 1] = merge
    for item in range(items):
        order[start[item]] = item
    return order, joins


@kernel
def _cuts(matrix: Floats, ks: Ints) -> Ints:
    items = len(matrix) + 1
    clusters = np.zeros((len(ks), items), dtype=np.int64)
    for row, k in enumerate(ks):
        top = np.arange(2 * items - k)
        for merge in range(items - k - 1, -1, -1):
            top[int(matrix[merge, 0])] = top[int(matrix[merge, 1])] = top[items + merge]
        number = np.zeros(len(top), dtype=np.int64)
        seen = 0
        for item in range(items):
            if not number[top[item]]:
                seen += 1
                number[top[item]] = seen
            clusters[row, item] = number[top[item]]
    return clusters
