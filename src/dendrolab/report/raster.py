"""Matplotlib figures, for what is too dense to write as lines: heatmaps and scatter plots."""

from collections.abc import Callable
from io import BytesIO
from threading import Lock
from typing import TYPE_CHECKING, Any
from warnings import catch_warnings, filterwarnings

from dendrolab.report.palette import INK, MUTED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
# Matplotlib's settings are global, and tasks draw from several threads.
_DRAWING = Lock()


def render_png(draw: Callable[["Figure"], object], *, size: tuple[float, float]) -> bytes:
    """Call `draw` on a new figure of `size` inches. Text is never read as mathematics."""
    from matplotlib import style
    from matplotlib.figure import Figure

    image = BytesIO()
    with _DRAWING, style.context(["default", _STYLE]), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=size, dpi=120, layout="constrained")
        draw(figure)
        figure.savefig(image, format="png", pil_kwargs={"compress_level": 3})
    return image.getvalue()
