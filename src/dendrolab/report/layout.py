"""Where a tree's nodes and branches go."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.tree import Tree
from dendrolab.report.svg import Scale

MIXED = -1


@dataclass(frozen=True, eq=False, repr=False)
class Layout:
    """Nodes are numbered as in a linkage matrix. Leaf `order[i]` fills the row from i to i + 1.

    Each node sits at `position`, midway between its children, and covers rows `first` to `end`.
    """

    order: Ints
    children: Ints
    height: Floats
    position: Floats
    first: Ints
    end: Ints

    def node_clusters(self, clusters: Ints) -> Ints:
        """The one cluster below each node, or `MIXED`. Leaves in no cluster do not count."""
        ordered = clusters[self.order]
        assigned = ordered != UNASSIGNED
        before = np.concatenate([[0], np.cumsum(assigned)])
        first, last = before[self.first], before[self.end] - 1
        kept = np.append(ordered[assigned], UNASSIGNED)
        run = np.cumsum(np.diff(kept, prepend=kept[0]) != 0)
        return np.where(
            last < first, UNASSIGNED, np.where(run[first] == run[last], kept[first], MIXED)
        )


@lru_cache(maxsize=64)
def lay_out(tree: Tree) -> Layout:
    """Remembered, because a tree appears in its own figure, in the grid and on the page."""
    order, children = tree.leaf_order, tree.children
    first = np.argsort(order).tolist()
    position = [row + 0.5 for row in first]
    for upper, lower in children.tolist():
        first.append(first[upper])
        position.append((position[upper] + position[lower]) / 2)
    height = np.concatenate([np.zeros(len(order)), tree.heights])
    sizes = np.concatenate([np.ones(len(order)), tree.linkage_matrix[:, 3]]).astype(np.int64)
    return Layout(order, children, height, np.array(position), np.array(first), first + sizes)


def branch_paths(layout: Layout, inks: Ints, across: Scale, down: Scale) -> dict[int, str]:
    """An SVG path for each value of `inks`, which gives each node a small non-negative number.

    Branches snap to whole pixels and overlapping ones are joined, so the paths grow with the
    figure's area and not with the number of leaves.
    """
    x = np.rint(across(layout.height)).astype(np.int64)
    y = np.floor(down(layout.position)).astype(np.int64)
    merges = np.arange(len(layout.order), len(x))
    child = layout.children.ravel()
    paths: dict[int, list[str]] = {}
    for ink, row, start, end in _join(inks[child], y[child], x[merges].repeat(2), x[child]):
        paths.setdefault(ink, []).append(f"M{start} {row}.5H{end}")
    for ink, column, start, end in _join(inks[merges], x[merges], *y[layout.children.T]):
        paths.setdefault(ink, []).append(f"M{column} {start}.5v{end - start}")
    return {ink: "".join(parts) for ink, parts in sorted(paths.items())}


def _join(inks: Ints, lines: Ints, ends: Ints, other_ends: Ints) -> list[list[int]]:
    """The union of the segments of each ink on each line of pixels: [ink, line, start, end]."""
    segments = np.stack([inks, lines, np.minimum(ends, other_ends), np.maximum(ends, other_ends)])
    segments = segments[:, ends != other_ends]
    if not segments.size:
        return []
    # Laying the lines end to end lets one running maximum serve them all.
    stride = segments.max() + 2
    offsets = (segments[0] * stride + segments[1]) * stride
    order = np.argsort(offsets + segments[2])
    segments, offsets = segments[:, order], offsets[order]
    reached = np.maximum.accumulate(offsets + segments[3])
    starts = np.flatnonzero(np.append(True, (offsets + segments[2])[1:] > reached[:-1]))
    joined: list[list[int]] = np.vstack(
        [segments[:3, starts], np.maximum.reduceat(segments[3], starts)]
    ).T.tolist()
    return joined
