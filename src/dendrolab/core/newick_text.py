"""A tree as Newick. A branch is half as long as the difference of its ends' heights."""

import re
from collections.abc import Sequence
from math import isnan

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.errors import InputError

# An underscore counts too: outside quotes, some readers turn it into a space.
_AWKWARD = re.compile(r"[^A-Za-z0-9.|/+-]")
RESERVED = re.compile(r"[\s()\[\]':;,]")
"""What no reader takes in a name without quotes."""


def newick_names(ids: Sequence[str], plain: bool, awkward: re.Pattern[str] = _AWKWARD) -> list[str]:
    """Names with an `awkward` character are quoted or, if `plain`, have it replaced."""
    return _plain_names(ids, awkward) if plain else [_quoted(name, awkward) for name in ids]


def newick_text(names: list[str], merges: Floats, support: Floats | None) -> str:
    """The text of `Tree.newick`, from `newick_names` and a linkage matrix."""
    items = len(names)
    if support is not None and len(support) != items - 1:
        raise InputError(f"{len(support):,} support values were given for {items - 1:,} merges")
    node_values = [np.nan] * (items - 1) if support is None else support
    labels = names + ["" if isnan(value) else f"{value:.3g}" for value in node_values]
    heights = [0.0] * items + merges[:, 2].tolist()
    children = merges[:, :2].astype(int).tolist()
    pieces = []
    pending: list[int | str] = [";", 2 * items - 2]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node < items:
            pieces.append(labels[node])
        else:
            pieces.append("(")
            left, right = children[node - items]
            for child, after in ((right, ")" + labels[node]), (left, ",")):
                pending += [f":{(heights[node] - heights[child]) / 2:.12g}{after}", child]
    return "".join(pieces)


def _quoted(name: str, awkward: re.Pattern[str]) -> str:
    return name if name and not awkward.search(name) else "'" + name.replace("'", "''") + "'"


def _plain_names(ids: Sequence[str], awkward: re.Pattern[str]) -> list[str]:
    """Names that need no quotes and still differ; those that are plain already do not change."""
    taken = set(ids)
    names = []
    for number, name in enumerate(ids, 1):
        plain = awkward.sub("_", name)
        while not plain or (plain != name and plain in taken):
            plain += f"_{number}"
        taken.add(plain)
        names.append(plain)
    return names
