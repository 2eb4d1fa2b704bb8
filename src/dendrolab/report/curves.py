"""Grids of line charts, such as the curves that choose k."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.results import Curves
from dendrolab.report.palette import INK, MUTED, colour
from dendrolab.report.svg import MARGIN, Drawing, Scale, shorten

PANEL_WIDTH, PANEL_HEIGHT = 320, 210
_MOST_DOTS = 40


@dataclass(frozen=True, eq=False)
class Line:
    """Points that are not finite are left out. `error` is the half-length of each error bar."""

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    error: ArrayLike = 0.0


@dataclass(frozen=True)
class Panel:
    """One chart. `chosen` is an x to mark with a dashed line."""

    title: str
    lines: Sequence[Line]
    x_label: str
    y_label: str
    chosen: float | None = None


def line_grid(
    panels: Sequence[Panel], *, title: str, subtitle: str = "", columns: int = 3
) -> bytes:
    """An SVG of charts, row by row. Lines of one name share a colour and an entry in the legend."""
    drawing = Drawing(title, subtitle)
    names = dict.fromkeys(line.name for panel in panels for line in panel.lines)
    colours = {name: colour(index) if name else INK for index, name in enumerate(names)}
    width = min(columns, len(panels)) * PANEL_WIDTH + MARGIN
    top: float = drawing.top
    if any(names):
        top = drawing.legend(top, width, "", [entry for entry in colours.items() if entry[0]])
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        _draw_panel(drawing, panel, colours, column * PANEL_WIDTH, top + row * PANEL_HEIGHT)
    return drawing.finish(width, top + -(-len(panels) // columns) * PANEL_HEIGHT)


def k_panels(curves: Curves, name: str = "") -> list[Panel]:
    """The elbow, silhouette and gap charts of one method, each marked at the k that it picks."""
    k = curves.k
    charts = [
        ("Elbow", Line(k, curves.wss), "Within-cluster squares", curves.k_elbow),
        ("Silhouette", Line(k, curves.silhouette), "Mean silhouette", curves.k_silhouette),
        ("Gap", Line(k, curves.gap, error=curves.gap_se), "Gap ± s.e.", curves.k_gap),
    ]
    return [
        Panel(name or title, [line], "Number of clusters, k", y_label, chosen)
        for title, line, y_label, chosen in charts
    ]


def _draw_panel(
    drawing: Drawing, panel: Panel, colours: dict[str, str], left: float, top: float
) -> None:
    drawing.text(left + MARGIN, top + 6, shorten(panel.title, 42), bold=True)
    lines = [np.array(np.broadcast_arrays(line.x, line.y, line.error)) for line in panel.lines]
    lines = [np.nan_to_num(line[:, np.isfinite(line[:2]).all(axis=0)]) for line in lines]
    if not any(line.size for line in lines):
        drawing.text(left + MARGIN, top + 30, f"{panel.y_label}: undefined", fill=MUTED)
        return
    x, y, error = np.hstack(lines)
    low, high = float((y - error).min()), float((y + error).max())
    room = 0.06 * (high - low) + 1e-3 * abs(high) or 1.0
    across = Scale(float(x.min()), float(x.max()), left + 78, left + PANEL_WIDTH - 4)
    up = Scale(low - room, high + room, top + PANEL_HEIGHT - 50, top + 32)
    drawing.y_axis(up, across, panel.y_label)
    drawing.x_axis(across, up.start, panel.x_label, whole=not (x % 1).any())
    if panel.chosen is not None and across.low <= panel.chosen <= across.high:
        at = across(panel.chosen)
        drawing.stroke(f"M{at:.1f} {up.start}V{up.end}", MUTED, dashed=True)
        drawing.text(at, up.end - 8, f"{panel.chosen:g}", anchor="middle", bold=True)
    for line, (x, y, error) in zip(panel.lines, lines, strict=True):
        points = list(zip(across(x).tolist(), up(y).tolist(), strict=True))
        _draw_line(drawing, points, (up(y - error) - up(y)).tolist(), colours[line.name])


def _draw_line(
    drawing: Drawing, points: list[tuple[float, float]], errors: list[float], ink: str
) -> None:
    if not points:
        return
    drawing.stroke("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points), ink, width=1.6)
    if any(errors):
        bars = zip(points, errors, strict=True)
        drawing.stroke("".join(f"M{x:.1f} {y - e:.1f}v{2 * e:.1f}" for (x, y), e in bars), ink)
    if len(points) <= _MOST_DOTS:
        drawing.dots(points, ink, size=5)
