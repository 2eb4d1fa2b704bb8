"""Figures of how cells, genes and components were chosen, as PNG."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.components import Components
from dendrolab.cells.expression import standardise
from dendrolab.cells.quality import DYING, EMPTY, KEPT, Quality
from dendrolab.cells.variable_genes import Selection
from dendrolab.core.arrays import Floats, Ints
from dendrolab.report.palette import INK, NEUTRAL, colour
from dendrolab.report.raster import render_png
from dendrolab.report.strips import spread

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NAMED_GENES = 15
_LONGEST_NAME = 18
_MOST_COMPONENTS = 12
_HEATMAP_CELLS, _HEATMAP_GENES, _HEATMAP_COLUMNS = 200, 14, 4
_MOST_DOTS = 20_000


def mean_dispersion_plot(selection: Selection, symbols: Sequence[str]) -> bytes:
    """Each gene's variability against its mean; empty if genes were not selected by it."""
    variability = selection.variability
    if not variability:
        return b""
    mean, chosen, spikes = variability.mean, selection.chosen, selection.spikes
    has_trend = variability.method == "scran"
    height = variability.spread if has_trend else variability.excess

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        groups = [(~chosen & ~spikes, "other genes", NEUTRAL), (chosen, "selected", colour(0))]
        for shown, name, shade in groups + [(spikes, "spike-ins", colour(5))] * has_trend:
            if shown.any():
                label = f"{name} ({shown.sum():,})"
                axes.plot(mean[shown], height[shown], ".", ms=3, color=shade, label=label)
        if has_trend:
            order = np.argsort(mean)
            trend = (height - variability.excess)[order]
            axes.plot(mean[order], trend, color=INK, linewidth=1.2, label="technical trend")
            axes.set(xlabel="Mean of log2 values", ylabel="Variance of log2 values")
        else:
            axes.set(xlabel="ln(1 + mean)", ylabel="z-score of the dispersion")
        prominence = (variability.excess * np.sqrt(mean))[chosen]
        ranked = np.flatnonzero(chosen)[np.argsort(-prominence)][:100]
        names = [symbols[gene] for gene in selection.genes[ranked]]
        _name_points(axes, np.column_stack([mean, height])[ranked], names)
        figure.legend(loc="outside upper center", ncols=4, markerscale=3, columnspacing=1)

    return render_png(draw, size=(6.4, 4.8))


def _name_points(axes: "Axes", points: Floats, names: Sequence[str]) -> None:
    """Write the first names that have room beside their points."""
    room = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1) * (0.22, 0.04)
    taken: list[Floats] = []
    for point, name in zip(points, names, strict=True):
        if len(taken) < _NAMED_GENES and all((abs(point - other) > room).any() for other in taken):
            taken.append(point)
            axes.text(point[0], point[1], " " + name[:_LONGEST_NAME], size=7, clip_on=True)


def jackstraw_plot(components: Components) -> bytes:
    """The genes' p-values against uniform ones, for the kept components and the next three."""
    significant, p_values = components.significant, components.p_values
    shown = range(min(significant + 3, len(p_values)))
    uniform = (np.arange(len(components.gene_p)) + 0.5) / len(components.gene_p)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        for index in shown:
            axes.plot(
                np.sort(components.gene_p[:, index]),
                uniform,
                color=colour(index if index < significant else -1),
                label=f"PC {index + 1}: p = {p_values[index]:.1g}",
            )
        axes.plot([0, 1], [0, 1], "--", color=INK, linewidth=1)
        axes.set(xlim=(-0.002, 0.1), xlabel="Observed p-value", ylabel="Uniform quantile")
        axes.set_ylim(0, max((components.gene_p <= 0.1).mean(axis=0).max() * 1.05, 0.2))
        figure.legend(loc="outside right upper", fontsize=8, ncols=1 + len(shown) // 25)

    return render_png(draw, size=(6.4, 4.8))


def component_heatmaps(components: Components, values: csr_array, symbols: Sequence[str]) -> bytes:
    """For each kept component, its extreme genes in its 200 most extreme cells."""
    count = min(components.kept.shape[1], _MOST_COMPONENTS)
    columns = min(count, _HEATMAP_COLUMNS)
    rows = -(-count // columns)

    def draw(figure: "Figure") -> None:
        # Panels drawn on one pair of axes take a fraction of the time of a pair each.
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, columns), ylim=(rows, 0))
        axes.set_axis_off()
        for index in range(count):
            genes = _ends(-components.loadings[:, index], _HEATMAP_GENES)
            cells = _ends(-components.scores[:, index], _HEATMAP_CELLS)
            row, column = divmod(index, columns)
            left, right, top, bottom = column + 0.4, column + 0.98, row + 0.12, row + 0.96
            axes.imshow(
                standardise(values[genes])[:, cells],
                extent=(left, right, bottom, top),
                cmap="RdBu_r",
                vmin=-2.5,
                vmax=2.5,
                aspect="auto",
                interpolation="nearest",
            )
            axes.text(left, top - 0.02, f"PC {index + 1}", weight="bold")
            middles = np.linspace(top, bottom, 2 * len(genes) + 1)[1::2]
            for gene, middle in zip(genes, middles, strict=True):
                name = symbols[gene][:_LONGEST_NAME]
                axes.text(left - 0.01, middle, name, size=7, ha="right", va="center")

    return render_png(draw, size=(2.8 * columns, 2.1 * rows))


def _ends(values: Floats, count: int) -> Ints:
    """The positions of the lowest and the highest values, `count` in all, in order."""
    order = np.argsort(values, kind="stable")
    return np.delete(order, slice(count // 2, max(len(order) - count // 2, count // 2)))


def quality_plot(quality: Quality) -> bytes:
    """The barcodes' counts by rank, and their genes and mitochondrial share against the counts."""
    order = np.argsort(-quality.totals, kind="stable")
    order = order[quality.totals[order] > 0]
    totals = np.log10(quality.totals[order])
    panels = (
        (np.log10(np.arange(len(order)) + 1), totals, "log10 rank", "log10 counts"),
        (totals, np.log10(quality.genes[order]), "log10 counts", "log10 genes"),
        (totals, 100 * quality.mitochondrial[order], "log10 counts", "% mitochondrial"),
    )
    kinds = ((EMPTY, "empty", NEUTRAL), (KEPT, "cells", colour(0)), (DYING, "dying", colour(5)))

    def draw(figure: "Figure") -> None:
        figure.set_layout_engine("none")
        for place, (x, y, across, up) in enumerate(panels):
            axes = figure.add_axes(
                (0.06 + 0.33 * place, 0.15, 0.26, 0.74), xlabel=across, ylabel=up
            )
            axes.locator_params(nbins=4)
            for verdict, name, shade in kinds:
                members = np.flatnonzero(quality.verdicts[order] == verdict)
                shown = members[spread(len(members), _MOST_DOTS)]
                label = f"{name} ({(quality.verdicts == verdict).sum():,})"
                axes.plot(x[shown], y[shown], ".", ms=3, color=shade, label=label)
        figure.legend(handles=list(axes.lines), loc="upper center", ncols=3, markerscale=3)

    return render_png(draw, size=(9.6, 3.2))
