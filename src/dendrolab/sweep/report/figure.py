"""The answer's tree as a Matplotlib figure, for a user to restyle."""

from typing import TYPE_CHECKING

import numpy as np

from dendrolab.core.results import Analysis
from dendrolab.report.dendrogram import MOST_NAMED_LEAVES, tree_strips
from dendrolab.report.layout import Layout, lay_out
from dendrolab.report.palette import INK
from dendrolab.report.strips import Strip, runs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STRIP_SHARE = 0.035


def figure_size(analysis: Analysis) -> tuple[float, float]:
    count = len(analysis.answer.tree)
    return 8, max(3.5, 1 + 0.14 * count) if count <= MOST_NAMED_LEAVES else 7


def draw_answer(axes: "Axes", analysis: Analysis, level: str) -> None:
    """The root is on the left, and strips beside the leaves show clusters and labels."""
    tree = analysis.answer.tree
    layout = lay_out(tree)
    partition = analysis.answer.groupings[level].partition
    strips = tree_strips(tree, partition, analysis.dataset.labels)
    top = float(layout.height.max()) or 1.0
    _draw_branches(axes, layout, strips[0])
    _draw_strips(axes, layout, strips, _STRIP_SHARE * top)
    axes.set(xlim=(1.02 * top, -_STRIP_SHARE * top * (len(strips) + 0.2)), ylim=(len(tree), 0))
    axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= top])
    axes.set_xlabel("Merge height")
    names = [tree.ids[leaf] for leaf in layout.order] if len(tree) <= MOST_NAMED_LEAVES else []
    axes.set_yticks(np.arange(len(names)) + 0.5, names, fontsize=7, parse_math=False)
    axes.tick_params(axis="y", left=False, labelleft=False, labelright=True)
    axes.spines[["top", "left", "right"]].set_visible(False)
    _add_legend(axes, strips)


def _draw_branches(axes: "Axes", layout: Layout, strip: Strip) -> None:
    from matplotlib.collections import LineCollection

    x, y = layout.height, layout.position
    child = layout.children.ravel()
    parent = np.arange(len(layout.order), len(x)).repeat(2)
    corners = np.array([[x[parent], y[parent]], [x[parent], y[child]], [x[child], y[child]]])
    # A node over several clusters has the code -1, which picks the last colour.
    colours = np.array([*strip.colours, INK])[layout.node_clusters(strip.codes)[parent]]
    axes.add_collection(LineCollection(list(corners.transpose(2, 0, 1)), colors=colours, lw=0.9))


def _draw_strips(axes: "Axes", layout: Layout, strips: list[Strip], width: float) -> None:
    for column, strip in enumerate(strips):
        codes, starts, ends = np.array(runs(strip.codes[layout.order])).T
        left, colours = -width * (column + 1.1), [strip.colours[code] for code in codes]
        axes.barh(starts, 0.9 * width, ends - starts, left, align="edge", color=colours)
        axes.text(
            left + 0.45 * width,
            1.005,
            strip.name[:12],
            transform=axes.get_xaxis_transform(),
            rotation=90,
            ha="center",
            va="bottom",
            fontsize=8,
            parse_math=False,
        )


def _add_legend(axes: "Axes", strips: list[Strip]) -> None:
    from matplotlib.patches import Patch

    entries = [(f"{strip.name}: {name}", ink) for strip in strips for name, ink in strip.legend()]
    legend = axes.legend(
        [Patch(color=ink) for _, ink in entries],
        [name for name, _ in entries],
        loc="upper right",
        bbox_to_anchor=(0, 1),
        frameon=False,
        fontsize=8,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
