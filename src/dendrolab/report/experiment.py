"""The page of a whole experiment."""

from dataclasses import dataclass
from math import isnan, nan
from statistics import fmean
from typing import Any

from dendrolab.report.page import render_page
from dendrolab.report.palette import MUTED, colour
from dendrolab.report.svg import Drawing, Scale

Row = dict[str, Any]
Cell = tuple[str, str]
"""A method and a data set."""

_WIDTH, _PANEL, _LEFT = 1080, 90, 80


@dataclass(frozen=True)
class Grid:
    """One measure. `chosen` has the method that each data set's answer came from."""

    measure: str
    values: dict[Cell, float]
    chosen: set[Cell]

    @property
    def datasets(self) -> list[str]:
        return sorted({dataset for _, dataset in self.values})

    def shades(self) -> dict[str, dict[str, float]]:
        """By method, highest first: each value's place in its data set's range, from 0 to 1."""
        shades: dict[str, dict[str, float]] = {}
        for dataset in self.datasets:
            column = {method: x for (method, of), x in self.values.items() if of == dataset}
            shade = Scale(min(column.values()), max(column.values()), 0, 1)
            for method, value in column.items():
                shades.setdefault(method, {})[dataset] = shade(float(value))
        return dict(sorted(shades.items(), key=lambda row: (-fmean(row[1].values()), row[0])))


@dataclass(frozen=True)
class History:
    """A data set's runs with the same settings, newest first."""

    dataset: str
    runs: list[Row]

    def plot(self) -> bytes:
        drawing = Drawing(self.dataset)
        runs = self.runs[::-1]
        moments = [run["started"].timestamp() for run in runs]
        across = Scale(moments[0], moments[-1], _LEFT, _WIDTH - 20)
        top = drawing.top
        for index, name in enumerate(("items", "clusters", "agreement")):
            values = (float(run.get(name, nan)) for run in runs)
            known = [(x, y) for x, y in zip(moments, values, strict=True) if not isnan(y)]
            heights = [0, 1, *(y for _, y in known)]
            up = Scale(min(heights), max(heights), top + _PANEL, top)
            drawing.y_axis(up, across, name)
            points = [(across(x), up(y)) for x, y in known]
            if points:
                drawing.stroke("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points), colour(index))
                drawing.dots(points, colour(index), size=6)
            top += _PANEL + 24
        drawing.text(across.start, top, str(runs[0]["started"]), fill=MUTED)
        drawing.text(across.end, top, str(runs[-1]["started"]), anchor="end", fill=MUTED)
        return drawing.finish(_WIDTH, top + 14)


@dataclass(frozen=True)
class Overview:
    """`answers` has each data set's newest, and `grids` are by flow."""

    experiment: str
    answers: list[Row]
    grids: dict[str, list[Grid]]
    histories: list[History]

    def page(self) -> bytes:
        title = f"Experiment {self.experiment}"
        return render_page("dendrolab.report", "experiment.html", title=title, overview=self)
