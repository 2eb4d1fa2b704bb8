"""Colours that readers with a colour-vision deficiency can tell apart."""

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


def colour(index: int) -> str:
    """The colour of class 0, 1, ...: the first twelve are unique, later ones pale and repeated."""
    if index < 0:
        return NEUTRAL
    return STRONG[index] if index < len(STRONG) else PALE[index % len(PALE)]


def cluster_colour(number: int) -> str:
    """A cluster's colour follows its number, so it is the same in every figure and rerun."""
    return colour(number - 1)
