"""The clustered heatmap of a feature table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dendrolab.cluster.agglomerative import hclust
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.features import Features
from dendrolab.core.results import Method
from dendrolab.core.tree import Tree
from dendrolab.distance.features import metric_coordinates
from dendrolab.distance.preparation import apply_preparation
from dendrolab.report.layout import Layout, lay_out
from dendrolab.report.palette import INK
from dendrolab.report.raster import render_png
from dendrolab.report.strips import Strip, spread
from dendrolab.report.svg import shorten_all
from dendrolab.report.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

MOST_COLUMNS = 500
_MOST_BANDS, _MOST_NAMES, _LEGEND_COLUMNS = 600, 60, 5
COLOUR_LIMIT = 2.5


@dataclass(frozen=True, eq=False, repr=False)
class Heatmap:
    """`scores` has a row per item, and the `columns` in the order of their `tree`."""

    ids: Sequence[str]
    columns: list[str]
    scores: Floats
    tree: Layout | None
    caption: str


def heatmap_of(features: Features, method: Method, most: int = MOST_COLUMNS) -> Heatmap:
    """The most variable columns, as z-scores clustered by Ward's method.

    Rows are first taken as `method` sees them.
    """
    prepared = apply_preparation(features, method.preparation)
    values = metric_coordinates(prepared, method.metric)[:, : len(features.columns)]
    chosen = np.sort(np.argsort(-np.var(values, axis=0), kind="stable")[:most])
    values = _z_scores(values[:, chosen])
    tree = lay_out(_column_tree(values)) if len(chosen) > 1 else None
    order = tree.order if tree else [0]
    caption = counted(len(chosen), "feature")
    if len(chosen) < len(features.columns):
        caption = f"The {len(chosen):,} most variable of {len(features.columns):,} features"
    names = [features.columns[column] for column in chosen[order]]
    return Heatmap(features.ids, names, values[:, order], tree, caption)


def clustered_heatmap(shown: Heatmap, tree: Tree, strips: Sequence[Strip], *, title: str) -> bytes:
    """A PNG with the rows in the order of `tree`, whose branches take the first strip's colours."""

    def draw(figure: "Figure") -> None:
        rows = lay_out(tree)
        axes = figure.subplot_mosaic(
            [["scale", ".", "columns"], ["rows", "strips", "values"]],
            width_ratios=[6, len(strips), 30],
            height_ratios=[1, 7],
        )
        figure.suptitle(title, fontweight="bold", fontsize=12)
        _draw_values(figure, axes["values"], axes["scale"], shown.scores[rows.order])
        _name_cells(axes["values"].yaxis, [shown.ids[row] for row in rows.order])
        _name_cells(axes["values"].xaxis, shown.columns)
        axes["values"].set(xlabel=shown.caption, ylabel=f"{len(tree):,} items")
        _draw_strips(figure, axes["strips"], strips, rows.order)
        _draw_trees(axes["rows"], rows, strips[0], axes["columns"], shown.tree)

    legend_rows = sum(len(strip.legend()) for strip in strips) / _LEGEND_COLUMNS
    return render_png(draw, size=(10, 8.5 + 0.15 * legend_rows))


def _z_scores(values: Floats) -> Floats:
    """Standardise each column; a constant one becomes 0."""
    deviations = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
    scores: Floats = (values - values.mean(axis=0)) / deviations
    return scores


def _column_tree(scores: Floats) -> Tree:
    products = scores.T @ scores
    squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return hclust(np.sqrt(squares[np.triu_indices_from(squares, 1)].clip(0)), "ward")


def _draw_values(figure: "Figure", axes: "Axes", corner: "Axes", values: Floats) -> None:
    # Rows that share a line of pixels are averaged.
    bands = np.array_split(values, min(len(values), _MOST_BANDS))
    image = axes.imshow(
        np.array([band.mean(axis=0) for band in bands]),
        cmap="RdBu_r",
        vmin=-COLOUR_LIMIT,
        vmax=COLOUR_LIMIT,
        aspect="auto",
        interpolation="nearest",
        extent=(0, values.shape[1], len(values), 0),
    )
    axes.yaxis.tick_right()
    axes.yaxis.set_label_position("right")
    axes.tick_params(length=0, labelsize=7)
    axes.tick_params(axis="x", labelrotation=90)
    corner.set_axis_off()
    bar = corner.inset_axes((0.05, 0.55, 0.9, 0.16))
    figure.colorbar(image, cax=bar, orientation="horizontal", label="z-score")


def _name_cells(axis: "Axis", names: Sequence[str]) -> None:
    """Every cell or, where there is no room, cells at even steps."""
    places = spread(len(names), _MOST_NAMES)
    axis.set_ticks(places + 0.5, shorten_all([names[place] for place in places], 24))


def _draw_strips(figure: "Figure", axes: "Axes", strips: Sequence[Strip], order: Ints) -> None:
    from matplotlib.colors import to_rgba_array
    from matplotlib.patches import Patch

    shown = order[spread(len(order), _MOST_BANDS)]
    image = np.stack([to_rgba_array(strip.colours)[strip.codes[shown]] for strip in strips], axis=1)
    axes.imshow(image, aspect="auto", interpolation="nearest")
    axes.vlines(np.arange(1, len(strips)) - 0.5, -0.5, len(shown) - 0.5, color="white")
    headings = shorten_all([strip.name for strip in strips], 16)
    axes.set_xticks(range(len(strips)), headings, rotation=90)
    axes.set_yticks([])
    axes.set_frame_on(False)
    keys = []
    for strip, heading in zip(strips, headings, strict=True):
        names, colours = zip(*strip.legend(), strict=True)
        for name, colour in zip(shorten_all(names, 18), colours, strict=True):
            keys.append(Patch(color=colour, label=f"{heading}: {name}".lstrip("_")))
    figure.legend(handles=keys, loc="outside lower center", ncols=_LEGEND_COLUMNS, fontsize=7)


def _draw_trees(
    left: "Axes", rows: Layout, strip: Strip, top: "Axes", columns: Layout | None
) -> None:
    inks = np.array([*strip.colours, INK])[rows.node_clusters(strip.codes)]
    for ink in np.unique(inks):
        left.plot(*_elbows(rows, inks == ink), color=ink, linewidth=0.7)
    left.set(ylim=(len(rows.order), 0), xlim=(1.02 * rows.height.max() or 1, 0))
    left.set(yticks=[], xlabel="Merge height")
    left.spines["left"].set_visible(False)
    if columns:
        heights, positions = _elbows(columns, columns.height >= 0)
        top.plot(positions, heights, color=INK, linewidth=0.5)
        top.set(xlim=(0, len(columns.order)), ylim=(0, None))
    top.set_axis_off()


def _elbows(layout: Layout, chosen: Mask) -> tuple[Floats, Floats]:
    """Heights and positions of one broken line that joins each chosen node to its parent."""
    child = layout.children.ravel()
    parent = np.arange(len(layout.order), len(layout.height)).repeat(2)
    child, parent = child[chosen[child]], parent[chosen[child]]
    gaps = np.full(len(child), np.nan)
    heights = [layout.height[child], layout.height[parent], layout.height[parent], gaps]
    positions = [layout.position[child], layout.position[child], layout.position[parent], gaps]
    return np.ravel(heights, order="F"), np.ravel(positions, order="F")
