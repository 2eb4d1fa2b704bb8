"""A small SVG writer. A sweep has dozens of line figures, and Matplotlib takes 0.1 s for each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, floor, log10
from typing import Literal, TypeVar

from dendrolab.core.arrays import Floats
from dendrolab.report.palette import INK, MUTED, RULE

Value = TypeVar("Value", float, Floats)

MARGIN = 20
FONT_SIZE = 11
LINE_HEIGHT = 16
_LETTER_WIDTH = 0.64
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """An estimate on the wide side, as the viewer chooses the font."""
    return len(text) * size * _LETTER_WIDTH


def shorten(text: str, most: int) -> str:
    """Drop the middle of a long name, since names often differ only at their ends."""
    if len(text) <= most:
        return text
    tail = most // 3
    return f"{text[: most - tail - 1]}…{text[-tail:]}"


def shorten_all(names: Sequence[str], most: int) -> list[str]:
    """As `shorten`, but names that differ still do: they keep the part where they part ways."""
    short = {name: shorten(name, most) for name in names}
    alike: dict[str, list[str]] = {}
    for name, shown in short.items():
        alike.setdefault(shown, []).append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        head = most // 3
        start = max(head, _shared_start(group) - 3)
        end = _shared_start([name[::-1] for name in group])
        for name in group:
            stop = max(len(name) - end, start + most - head - 2)
            short[name] = f"{name[:head]}…{name[start:stop]}{'…' * (stop < len(name))}"
    uses = Counter(short.values())
    return [short[name] if uses[short[name]] == 1 else name for name in names]


def _shared_start(names: list[str]) -> int:
    first, last = min(names), max(names)
    return next((at for at, letter in enumerate(first) if letter != last[at]), len(first))


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: Value) -> Value:
        span = self.high - self.low or 1.0
        return self.start + (value - self.low) / span * (self.end - self.start)

    def ticks(self, spacing: float, *, whole: bool = False) -> list[float]:
        """Round values, at least `spacing` pixels apart."""
        least = (self.high - self.low) * spacing / abs(self.end - self.start)
        if least <= 0:
            return [self.low]
        unit = 10.0 ** floor(log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        step = max(step, 1) if whole else step
        first, last = ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9)
        return [step * multiple for multiple in range(first, last + 1)]


class Drawing:
    """Shapes on a white page, in pixels from the top left."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._parts: list[str] = []
        self._least_width = 2 * MARGIN + max(text_width(title, 15), text_width(subtitle))
        self.text(MARGIN, 24, title, size=15, bold=True)
        self.text(MARGIN, 44, subtitle, fill=MUTED)
        self.top = 64 if subtitle else 48

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        anchor: Literal["start", "middle", "end"] = "start",
        size: float = FONT_SIZE,
        fill: str = INK,
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        """Write `text` centred on the line `y`; `upright` text reads from the bottom up."""
        style = (
            (f' text-anchor="{anchor}"' if anchor != "start" else "")
            + (f' font-size="{size}"' if size != FONT_SIZE else "")
            + (f' fill="{fill}"' if fill != INK else "")
            + (' font-weight="bold"' if bold else "")
            + (f' transform="rotate(-90 {x:.1f} {y:.1f})"' if upright else "")
        )
        content = escape(xml_safe(text), quote=False)
        self._parts.append(f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}"{style}>{content}</text>')

    def stroke(self, path: str, colour: str, *, width: float = 1, dashed: bool = False) -> None:
        dashes = ' stroke-dasharray="4 4"' if dashed else ""
        self._parts.append(
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>'
        )

    def fill(self, path: str, colour: str) -> None:
        self._parts.append(f'<path d="{path}" fill="{colour}" shape-rendering="crispEdges"/>')

    def dots(self, points: Iterable[tuple[float, float]], colour: str, *, size: float) -> None:
        self.stroke("".join(f"M{x:.1f} {y:.1f}h0" for x, y in points), colour, width=size)

    def x_axis(self, scale: Scale, y: float, label: str, *, whole: bool = False) -> None:
        ticks = scale.ticks(26 if whole else 50, whole=whole)
        marks = "".join(f"M{scale(tick):.1f} {y:.1f}v4" for tick in ticks)
        self.stroke(f"M{scale.start:.1f} {y:.1f}H{scale.end:.1f}{marks}", MUTED)
        for tick in ticks:
            self.text(scale(tick), y + 13, f"{tick:,g}", anchor="middle", size=10, fill=MUTED)
        self.text((scale.start + scale.end) / 2, y + 29, label, anchor="middle", fill=MUTED)

    def y_axis(self, scale: Scale, across: Scale, label: str) -> None:
        """Tick labels to the left of `across`, and a grid line over it for each."""
        ticks, left = scale.ticks(20), across.start
        self.stroke("".join(f"M{left} {scale(tick):.1f}H{across.end}" for tick in ticks), RULE)
        for tick in ticks:
            self.text(left - 6, scale(tick), f"{tick:,g}", anchor="end", size=10, fill=MUTED)
        middle = (scale.start + scale.end) / 2
        self.text(left - 56, middle, label, anchor="middle", fill=MUTED, upright=True)

    def legend(
        self, y: float, width: float, title: str, entries: Sequence[tuple[str, str]]
    ) -> float:
        """Write (name, colour) entries in rows across `width`; returns the y below them."""
        title = shorten(title, 24)
        self.text(MARGIN, y, title, bold=True)
        x = indent = MARGIN + (text_width(title) + 14 if title else 0)
        names = shorten_all([name for name, _ in entries], 40)
        for shown, (_, colour) in zip(names, entries, strict=True):
            needed = text_width(shown) + 26
            if x + needed > width and x > indent:
                x, y = indent, y + LINE_HEIGHT
            self.fill(box(x, y - 5, 10, 10), colour)
            self.text(x + 14, y, shown)
            x += needed
        return y + LINE_HEIGHT + 4

    def finish(self, width: float, height: float) -> bytes:
        width, height = ceil(max(width, self._least_width)), ceil(height)
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica,Arial,sans-serif" '
            f'font-size="{FONT_SIZE}" fill="{INK}" stroke-linecap="round" stroke-linejoin="round">'
        )
        background = f'<rect width="{width}" height="{height}" fill="#fff"/>'
        return "\n".join([opening, background, *self._parts, "</svg>\n"]).encode()


def box(x: float, y: float, width: float, height: float) -> str:
    """The path of a rectangle."""
    return f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.2f}h{-width:.1f}z"
