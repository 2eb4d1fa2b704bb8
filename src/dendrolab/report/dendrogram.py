"""Dendrograms, with the root on the left."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.dataset import Labels
from dendrolab.core.partition import Partition
from dendrolab.core.tree import Tree
from dendrolab.report.colouring import colour_together
from dendrolab.report.layout import MIXED, Layout, branch_paths, lay_out
from dendrolab.report.palette import INK, MUTED, STRONG, own_colour
from dendrolab.report.strips import Strip, cluster_strip, label_strips, runs, spread
from dendrolab.report.svg import MARGIN, Drawing, Scale, box, shorten, shorten_all, text_width
from dendrolab.report.words import counted

MOST_NAMED_LEAVES = 150
_TREE_WIDTH, _UNNAMED_HEIGHT, _STRIP_WIDTH = 520, 720, 20
_SMALL_WIDTH, _SMALL_HEIGHT = 190, 240


def dendrogram(
    tree: Tree,
    partition: Partition,
    labels: Labels,
    *,
    title: str,
    support: Floats | None = None,
    names: Mapping[int, str] | None = None,
    method: str = "",
) -> bytes:
    """An SVG of `tree` coloured by `partition`, which lists the same items in the same order.

    `support` has a value per merge, NaN where there is none. `names` are the clusters', by number.
    """
    count, layout = len(tree.ids), lay_out(tree)
    strips = tree_strips(tree, partition, labels, names)
    subtitle = f"{count:,} items in {counted(partition.k, 'cluster')}. {method}".strip()
    if support is not None:
        subtitle += " Numbers on branches are support, in per cent."
    drawing = Drawing(title, subtitle)
    named = count <= MOST_NAMED_LEAVES
    down = row_scale(count, drawing.top + 4)
    across = height_scale(layout, MARGIN + 24, MARGIN + _TREE_WIDTH)
    draw_tree(drawing, layout, strips[0], across, down)
    drawing.x_axis(across, down.end + 6, "Merge height")
    if support is not None:
        _write_support(drawing, layout, support, across, down)

    x = across.start + 4
    headings = shorten_all([strip.name for strip in strips], 12)
    for strip, name in zip(strips, headings, strict=True):
        _draw_strip(drawing, layout, strip, x, _STRIP_WIDTH - 2, down)
        drawing.text(x + _STRIP_WIDTH / 2, down.end + 6, name, anchor="end", upright=True)
        x += _STRIP_WIDTH
    captions = _leaf_names(tree, layout) if named else _cluster_names(layout, strips[0], down)
    for row, caption in captions:
        drawing.text(x + 4, down(row), caption, size=10)
    width = x + MARGIN + max((text_width(caption, 10) for _, caption in captions), default=0)
    below = down.end + max(56, 20 + max(map(text_width, headings)))
    for strip in strips:
        below = drawing.legend(below, width, strip.name, strip.legend())
    return drawing.finish(width, below)


def plain_dendrogram(tree: Tree, *, title: str, axis: str) -> bytes:
    """An SVG of a tree that has no clusters to show."""
    layout, drawing = lay_out(tree), Drawing(title, f"{len(tree):,} items.")
    down = row_scale(len(tree), drawing.top + 4)
    across = height_scale(layout, MARGIN + 24, MARGIN + _TREE_WIDTH)
    draw_tree(drawing, layout, None, across, down)
    drawing.x_axis(across, down.end + 6, axis)
    names = _leaf_names(tree, layout) if len(tree) <= MOST_NAMED_LEAVES else []
    for row, name in names:
        drawing.text(across.start + 6, down(row), name, size=10)
    longest = max((text_width(name, 10) for _, name in names), default=0)
    return drawing.finish(across.start + 6 + longest + MARGIN, down.end + 56)


def tree_strips(
    tree: Tree, partition: Partition, labels: Labels, names: Mapping[int, str] | None = None
) -> list[Strip]:
    """The strip of clusters and those of the labels, coloured to be shown together."""
    clusters, labelled = colour_together(
        [cluster_strip(partition, names=names)], label_strips(labels, tree.ids), lay_out(tree).order
    )
    return clusters + labelled


def dendrogram_grid(
    trees: Mapping[str, tuple[Tree, Partition]], labels: Labels, *, title: str, columns: int = 3
) -> bytes:
    """An SVG of small dendrograms by caption. A newline splits a caption into two lines."""
    drawing = Drawing(title, "Branches and the first strip show each tree's own clusters.")
    panel_width = _SMALL_WIDTH + 10 * len(labels) + 30
    panel_height = _SMALL_HEIGHT + 96
    labelled: list[Strip] = []
    for index, (caption, (tree, partition)) in enumerate(trees.items()):
        left = MARGIN + index % columns * panel_width
        top = drawing.top + index // columns * panel_height + 6
        for line, text in enumerate(caption.split("\n")):
            drawing.text(left, top + 14 * line, shorten(text, 32), bold=not line)
        layout = lay_out(tree)
        labelled = _apart_from_clusters(label_strips(labels, tree.ids))
        strips = [*tree_strips(tree, partition, {}), *labelled]
        across = height_scale(layout, left + 4, left + _SMALL_WIDTH - 12)
        down = Scale(0, len(tree.ids), top + 28, top + 28 + _SMALL_HEIGHT)
        draw_tree(drawing, layout, strips[0], across, down)
        drawing.x_axis(across, down.end + 4, "Merge height")
        for column, strip in enumerate(strips):
            _draw_strip(drawing, layout, strip, across.start + 3 + 10 * column, 9, down)
    width = MARGIN + min(columns, len(trees)) * panel_width
    below: float = drawing.top + -(-len(trees) // columns) * panel_height
    for strip in labelled:
        below = drawing.legend(below, width, strip.name, strip.legend())
    return drawing.finish(width, below)


def _apart_from_clusters(strips: list[Strip]) -> list[Strip]:
    """Labels share one legend over many trees, so they take colours that no cluster has."""
    fresh = map(own_colour, itertools.count(len(STRONG)))
    return [
        replace(strip, colours=[next(fresh) if ink in STRONG else ink for ink in strip.colours])
        for strip in strips
    ]


def height_scale(layout: Layout, root: float, leaves: float) -> Scale:
    """Maps merge heights onto x, given the x of the root and of the leaves."""
    return Scale(0, float(layout.height.max()) or 1.0, leaves, root)


def row_scale(count: int, top: float) -> Scale:
    """Maps rows onto y: a line of text each if the leaves are few enough to name."""
    if count > MOST_NAMED_LEAVES:
        return Scale(0, count, top, top + _UNNAMED_HEIGHT)
    return Scale(0, count, top, top + count * (20 if count <= 30 else 12))


def draw_tree(
    drawing: Drawing, layout: Layout, strip: Strip | None, across: Scale, down: Scale
) -> None:
    """Draw the branches, each in the colour of the one class of `strip` below it, if any."""
    colours, ink_of_code = np.unique([*(strip.colours if strip else ()), INK], return_inverse=True)
    # `MIXED` indexes the last colour.
    codes = layout.node_clusters(strip.codes) if strip else np.full(len(layout.height), MIXED)
    inks = ink_of_code[codes]
    width = 1.4 if down(1) - down(0) > 5 else 1
    for ink, path in branch_paths(layout, inks, across, down).items():
        drawing.stroke(path, colours[ink], width=width)


def _draw_strip(
    drawing: Drawing, layout: Layout, strip: Strip, x: float, width: float, down: Scale
) -> None:
    rows = layout.order[spread(len(layout.order), round(down.end - down.start))]
    step = (down.end - down.start) / len(rows)
    paths: dict[str, list[str]] = {}
    for code, start, end in runs(strip.codes[rows]):
        shape = box(x, down.start + start * step, width, (end - start) * step)
        paths.setdefault(strip.colours[code], []).append(shape)
    for colour, shapes in paths.items():
        drawing.fill("".join(shapes), colour)


def _leaf_names(tree: Tree, layout: Layout) -> Sequence[tuple[float, str]]:
    names = shorten_all(tree.ids, 48)
    return [(row + 0.5, names[leaf]) for row, leaf in enumerate(layout.order)]


def _cluster_names(layout: Layout, strip: Strip, down: Scale) -> Sequence[tuple[float, str]]:
    """Name each stretch of one cluster that is tall enough for a line of text."""
    ordered, sizes = strip.codes[layout.order], np.bincount(strip.codes)
    return [
        ((start + end) / 2, f"Cluster {shorten(strip.classes[code], 60)}, n = {sizes[code]:,}")
        for code, start, end in runs(ordered)
        if code and down(end) - down(start) >= 11
    ]


def _write_support(
    drawing: Drawing, layout: Layout, support: Floats, across: Scale, down: Scale
) -> None:
    """On the branches that have room for a number."""
    count = len(layout.order)
    parents = np.full(len(layout.height), len(layout.height) - 1)
    parents[layout.children] = np.arange(count, len(parents))[:, np.newaxis]
    x, y = across(layout.height), down(layout.position)
    roomy = (x - x[parents] >= 18) & ((layout.end - layout.first) * (down(1) - down(0)) >= 20)
    for merge in np.flatnonzero(roomy[count:] & np.isfinite(support)):
        node, share = count + merge, f"{100 * support[merge]:.0f}"
        drawing.text(x[node] - 3, y[node] - 6, share, anchor="end", size=9, fill=MUTED)
