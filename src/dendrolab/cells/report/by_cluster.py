"""Figures with a row per cluster: its markers, and its make-up by sample."""

from collections.abc import Sequence

import numpy as np

from dendrolab.cells.markers import Profiles
from dendrolab.core.arrays import Ints
from dendrolab.report.palette import RULE, colour
from dendrolab.report.svg import MARGIN, Drawing, Scale, box, shorten, text_width

_MOST_GENES, _MOST_PER_CLUSTER = 50, 4
_STEP = 20
_BAR_WIDTH = 480
_LOW, _HIGH = np.array([222, 226, 230]), np.array([8, 48, 107])


def dot_plot(profiles: Profiles, symbols: Sequence[str], names: Sequence[str]) -> bytes:
    """Each cluster's best markers in every cluster; empty if there are none."""
    most = int(np.clip(_MOST_GENES // len(names), 1, _MOST_PER_CLUSTER))
    rows: list[int] = []
    for cluster in range(len(names)):
        rows += [row for row in profiles.markers(cluster).tolist() if row not in rows][:most]
    if not rows:
        return b""
    drawing = Drawing("Markers", "Area: the share of cells with the gene. Shade: its mean level.")
    left = _name_rows(drawing, names, drawing.top)
    for cluster in range(len(names)):
        drawing.stroke(f"M{left} {drawing.top + _STEP * (cluster + 0.5)}h{_STEP * len(rows)}", RULE)
    bottom = drawing.top + _STEP * len(names)
    genes = [shorten(symbols[profiles.genes[row]], 20) for row in rows]
    for column, (row, gene) in enumerate(zip(rows, genes, strict=True)):
        x = left + _STEP * (column + 0.5)
        drawing.text(x, bottom + 6, gene, anchor="end", upright=True)
        for cluster, level in enumerate(profiles.mean[row] / profiles.mean[row].max()):
            shade = "#" + (_LOW + level * (_HIGH - _LOW)).astype(np.uint8).tobytes().hex()
            size = round((_STEP - 2) * float(np.sqrt(profiles.inside[row, cluster])), 1)
            drawing.dots([(x, drawing.top + _STEP * (cluster + 0.5))], shade, size=size)
    height = bottom + max(map(text_width, genes)) + MARGIN
    return drawing.finish(left + _STEP * len(rows) + MARGIN, height)


def make_up_plot(cells: Ints, samples: Sequence[str], names: Sequence[str]) -> bytes:
    """`cells` has a row per cluster and a column per sample."""
    drawing = Drawing("Make-up by sample")
    legend = [(name, colour(index)) for index, name in enumerate(samples)]
    top = drawing.legend(drawing.top, _BAR_WIDTH + 60, "", legend)
    left = _name_rows(drawing, ["All", *names], top)
    across = Scale(0, 100, left, left + _BAR_WIDTH)
    for row, counts in enumerate([cells.sum(axis=0), *cells]):
        edges = across(100 * np.append(0, counts.cumsum()) / counts.sum())
        for sample, (start, width) in enumerate(zip(edges, np.diff(edges), strict=False)):
            drawing.fill(box(start, top + _STEP * row + 2, width, _STEP - 4), colour(sample))
    bottom = top + _STEP * (len(names) + 1)
    drawing.x_axis(across, bottom + 4, "% of the cluster's cells")
    return drawing.finish(across.end + MARGIN, bottom + 50)


def _name_rows(drawing: Drawing, names: Sequence[str], top: float) -> float:
    """Write the rows' names, and return where the rows begin."""
    shown = [shorten(name, 24) for name in names]
    left = MARGIN + round(max(map(text_width, shown))) + 8
    for row, name in enumerate(shown):
        drawing.text(left - 8, top + _STEP * (row + 0.5), name, anchor="end")
    return left
