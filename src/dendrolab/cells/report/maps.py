"""The t-SNE map, coloured by cluster, sample or label."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import uniform_filter

from dendrolab.core.arrays import Floats, Ints
from dendrolab.report.palette import INK
from dendrolab.report.raster import render_png
from dendrolab.report.strips import Strip

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NUMBERED = 60
# A number takes three by three squares of a grid this fine, and keeps one more clear all round.
_GRID = 60
_LAYERS = 4


def tsne_plot(places: Floats, strip: Strip, *, numbered: bool) -> bytes:
    def draw(figure: "Figure") -> None:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0.05, 0.06, 0.93 if numbered else 0.7, 0.92))
        draw_map(axes, places, strip, numbered=numbered)

    return render_png(draw, size=(6.4, 5.2))


def draw_map(axes: "Axes", places: Floats, strip: Strip, *, numbered: bool) -> None:
    """The classes' names stand by their cells if `numbered`, and else in a legend."""
    shades = np.array(strip.colours)[strip.codes]
    # In several layers, so that where classes mix the last does not cover the others.
    for layer in range(_LAYERS):
        for shade in dict.fromkeys(strip.colours):
            shown = places[layer::_LAYERS][shades[layer::_LAYERS] == shade]
            axes.plot(*shown.T, "o", color=shade, ms=dot_size(len(places)), mew=0)
    if numbered:
        codes = np.unique(strip.codes)[:_MOST_NUMBERED]
        for code, (spot, cell) in zip(codes, label_spots(places, strip.codes, codes), strict=True):
            line = np.array([cell, spot + (cell - spot) * 0.45])
            axes.plot(*line.T, color=INK, linewidth=0.6)
            axes.text(
                spot[0], spot[1], strip.classes[code], weight="bold", ha="center", va="center"
            )
            axes.update_datalim([spot])
    else:
        keys = strip.legend()
        handles = [axes.plot([], [], "o", color=shade)[0] for _, shade in keys]
        names = [" " + name[:22] for name, _ in keys]
        axes.legend(handles, names, loc=(1, 0.3), fontsize=8, handletextpad=0)
    frame_map(axes)


def frame_map(axes: "Axes") -> None:
    axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2", xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")


def dot_size(cells: int) -> float:
    return float(np.clip(200 / np.sqrt(cells), 1, 7))


def label_spots(places: Floats, codes: Ints, labelled: Ints) -> list[tuple[Floats, Floats]]:
    """For each labelled class, the nearest place with no cell or label, and a cell to point at."""
    step = max(np.ptp(places, axis=0).max(), 1e-9) / _GRID
    corner, side = places.min(axis=0) - 4 * step, _GRID + 9
    squares = tuple(((places - corner) / step).astype(int).T)
    taken = np.zeros((side, side))
    taken[squares] = 1
    centres = corner + step * (np.indices(taken.shape).reshape(2, -1).T + 0.5)
    spots = []
    for code in labelled:
        own = places[codes == code]
        middle = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        crowding = uniform_filter(taken, 5, mode="constant", cval=1).ravel()
        best = np.lexsort((np.linalg.norm(centres - middle, axis=1), crowding.round(3)))[0]
        across, up = divmod(int(best), side)
        taken[across - 1 : across + 2, up - 1 : up + 2] = 1
        spots.append((centres[best], own[np.linalg.norm(own - centres[best], axis=1).argmin()]))
    return spots
