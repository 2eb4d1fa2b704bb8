"""Colours that readers with a colour-vision deficiency can tell apart."""

from functools import cache

import numpy as np

from dendrolab.core.arrays import Ints

# From Okabe and Ito's palette, then from Paul Tol's muted one.
STRONG = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#999933",
    "#882255",
    "#44aa99",
    "#aa4499",
    "#117733",
)
INK = "#1f2933"
MUTED = "#616e7c"
RULE = "#e4e7eb"
NEUTRAL = "#b8c0c8"
"""For items in no cluster, or with no label."""


def _paler(strong: str) -> str:
    return "#" + bytes((channel + 255) // 2 for channel in bytes.fromhex(strong[1:])).hex()


PALE = tuple(map(_paler, STRONG))
_MOST_OWN = 400


def colour(index: int) -> str:
    """The colour of class 0, 1, ...: the first twelve are unique, later ones pale and repeated."""
    if index < 0:
        return NEUTRAL
    return STRONG[index] if index < len(STRONG) else PALE[index % len(PALE)]


def own_colour(index: int) -> str:
    """The strong colours, then others that are each as far as can be from all before."""
    return _own_colours()[index % len(_own_colours())]


@cache
def _own_colours() -> list[str]:
    steps = np.arange(17, 240, 17)
    choices = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    lightness = choices @ [0.3, 0.59, 0.11]
    # Neither dark like the ink, nor pale, grey or glaring.
    vividness = np.ptp(choices, axis=1)
    choices = choices[(lightness > 60) & (lightness < 170) & (vividness > 50) & (vividness < 150)]

    def away_from(ink: str) -> Ints:
        squares: Ints = np.square(choices - list(bytes.fromhex(ink[1:]))) @ [3, 4, 2]
        return squares

    colours = list(STRONG)
    away = np.min([away_from(ink) for ink in (*STRONG, *PALE, NEUTRAL, INK, MUTED)], axis=0)
    while len(colours) < _MOST_OWN:
        colours.append("#" + bytes(choices[away.argmax()].tolist()).hex())
        away = np.minimum(away, away_from(colours[-1]))
    return colours


def cluster_colour(number: int) -> str:
    """A cluster's colour follows its number, so it is the same in every figure and rerun."""
    return colour(number - 1)
