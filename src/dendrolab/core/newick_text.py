"""A tree as Newick. A branch is half as long as the difference of its ends' heights."""

import re
from math import isnan

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.errors import InputError

# An underscore counts too: outside quotes, some readers turn it into a space.
_AWKWARD = re.compile(r"[^A-Za-z0-9.|/+-]")


def newick_text(ids: tuple[str, ...], merges: Floats, support: Floats | None, plain: bool) -> str:
    """The text of `Tree.newick`, from a linkage matrix."""
    items = len(ids)
    if support is not None and len(support) != items - 1:
        raise InputError(f"{len(support):,} support values were given for {items - 1:,} merges")
    labels = _plain_names(ids) if plain else [_quoted(name) for name in ids]
    node_values = [np.nan] * (items - 1) if support is None else support
    labels += ["" if isnan(value) else f"{value:.3g}" for value in node_values]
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


def _quoted(name: str) -> str:
    return name if name and not _AWKWARD.search(name) else "'" + name.replace("'", "''") + "'"


def _plain_names(ids: tuple[str, ...]) -> list[str]:
    """Names that need no quotes and still differ; those that are plain already do not change."""
    taken = set(ids)
    names = []
    for number, name in enumerate(ids, 1):
        plain = _AWKWARD.sub("_", name)
        while not plain or (plain != name and plain in taken):
            plain += f"_{number}"
        taken.add(plain)
        names.append(plain)
    return names
