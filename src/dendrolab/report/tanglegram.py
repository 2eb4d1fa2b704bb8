"""Two trees face to face, with a line between the two places of each leaf."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from dendrolab.core.arrays import Ints, Mask
from dendrolab.core.tree import Tree
from dendrolab.report.dendrogram import MOST_NAMED_LEAVES, draw_tree, height_scale, row_scale
from dendrolab.report.layout import lay_out
from dendrolab.report.palette import NEUTRAL, STRONG
from dendrolab.report.strips import spread
from dendrolab.report.svg import MARGIN, Drawing, Scale, shorten, text_width
from dendrolab.validate.tree_comparison import on_common_leaves

_TREE_WIDTH, _GAP, _MOST_LINES, _ROUNDS = 320, 200, 1500, 4
_CROSSING = STRONG[5]


def tanglegram(left: Tree, right: Tree, *, titles: tuple[str, str]) -> bytes:
    """An SVG of the trees pruned to their common leaves, with branches turned to match."""
    total = len({*left.ids, *right.ids})
    left, right = untangle(*on_common_leaves(left, right))
    count = len(left)
    drawing = Drawing(
        "Tanglegram",
        f"{count:,} of {total:,} leaves are in both trees. Orange lines mark the fewest that "
        "must move for the two orders to agree.",
    )
    names = [shorten(name, 30) for name in left.ids] if count <= MOST_NAMED_LEAVES else []
    room = 8 + max((text_width(name, 10) for name in names), default=0)
    near = MARGIN + _TREE_WIDTH + room
    far = near + _GAP
    down = row_scale(count, drawing.top + 24)
    sides = [(left, MARGIN, near - room), (right, far + room + _TREE_WIDTH, far + room)]
    for (tree, root, leaves), title in zip(sides, titles, strict=True):
        layout = lay_out(tree)
        across = height_scale(layout, root, leaves)
        drawing.text(
            (root + leaves) / 2, drawing.top + 8, shorten(title, 44), anchor="middle", bold=True
        )
        draw_tree(drawing, layout, None, across, down)
        drawing.x_axis(across, down.end + 6, "Merge height")
        for name, row in zip(names, layout.position, strict=False):
            drawing.text(min(leaves, far) + 4, down(row), name, size=10)
    _draw_links(drawing, left, right, (near, far), down)
    return drawing.finish(far + room + _TREE_WIDTH + MARGIN, down.end + 52)


def untangle(left: Tree, right: Tree) -> tuple[Tree, Tree]:
    """Turn the branches of two trees of the same items, in the same order, so few lines cross."""
    for _ in range(_ROUNDS):
        right = _turned_towards(right, left)
        left = _turned_towards(left, right)
    return left, right


def _turned_towards(tree: Tree, other: Tree) -> Tree:
    """At each merge, the side whose leaves lie higher in `other`, on average, goes first."""
    layout = lay_out(tree)
    sums = np.append(0, np.cumsum(np.argsort(other.leaf_order)[layout.order]))
    means = (sums[layout.end] - sums[layout.first]) / (layout.end - layout.first)
    turned = means[layout.children[:, 0]] > means[layout.children[:, 1]]
    matrix = tree.linkage_matrix.copy()
    matrix[turned, :2] = matrix[turned, 1::-1]
    return replace(tree, linkage_matrix=matrix)


def _draw_links(
    drawing: Drawing, left: Tree, right: Tree, ends: tuple[float, float], down: Scale
) -> None:
    targets = np.argsort(right.leaf_order)[left.leaf_order]
    moved = _out_of_order(targets)
    for rows, colour in ((np.flatnonzero(~moved), NEUTRAL), (np.flatnonzero(moved), _CROSSING)):
        links = (
            f"M{ends[0]:.1f} {down(row + 0.5):.1f}L{ends[1]:.1f} {down(targets[row] + 0.5):.1f}"
            for row in rows[spread(len(rows), _MOST_LINES)]
        )
        drawing.stroke("".join(links), colour, width=1 if len(left) <= MOST_NAMED_LEAVES else 0.3)


def _out_of_order(values: Ints) -> Mask:
    """The values outside one longest rising subsequence."""
    tails: list[int] = []
    lengths = []
    for value in values.tolist():
        place = bisect_left(tails, value)
        tails[place : place + 1] = [value]
        lengths.append(place + 1)
    moved, wanted = np.ones(len(values), dtype=np.bool_), len(tails)
    for index in reversed(range(len(values))):
        if lengths[index] == wanted:
            moved[index], wanted = False, wanted - 1
    return moved
