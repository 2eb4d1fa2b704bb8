"""Newick files, in and out."""

import re
from math import inf

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.identifiers import check_ids
from dendrolab.core.newick_text import RESERVED, newick_names, newick_text
from dendrolab.core.tree import Tree
from dendrolab.errors import InputError

_TOKEN = re.compile(r"\[[^\]]*\]|'(?:[^']|'')*'|[^\s()\[\]':;,]+|\S")


def tip_names(tree: Tree) -> list[str]:
    """Each identifier as it is or, if it would need quotes, with underscores in their cause."""
    return newick_names(tree.ids, True, RESERVED)


def newick_file(tree: Tree, support: Floats | None = None, *, plain: bool = False) -> bytes:
    """Only names that must be are quoted, since R's ape keeps quotes. `plain` uses `tip_names`."""
    names = newick_names(tree.ids, plain, RESERVED)
    return f"{newick_text(names, tree.linkage_matrix, support)}\n".encode()


def read_newick(text: str) -> Tree:
    """Read one rooted tree, with its leaves as `ids` in the order written.

    A node's height is twice its longest path to a tip, and a branch with no length counts as 1.
    A node with more than two children becomes several merges of one height. Comments and the
    labels of inner nodes, such as support values, are skipped.
    """
    tokens = [token for token in _TOKEN.findall(text.removeprefix("\ufeff")) if not _comment(token)]
    tokens = ["", *reversed(tokens)]
    ids: list[str] = []
    # Each comma is a join between neighbouring leaves, and is settled when its bracket closes.
    heights, ranks = np.zeros(tokens.count(",")), np.zeros(tokens.count(","), dtype=np.int64)
    open_joins: list[list[int]] = []
    open_heights: list[float] = []
    while True:
        while _accept(tokens, "("):
            open_joins.append([])
            open_heights.append(0.0)
        name = _label(tokens)
        if name is None:
            raise _unexpected(tokens, "a leaf's name")
        ids.append(name)
        height = 2 * _length(tokens)
        while open_joins and _accept(tokens, ")"):
            joins, height = open_joins.pop(), max(open_heights.pop(), height)
            heights[joins], ranks[joins] = height, -len(tokens)
            _label(tokens)
            height += 2 * _length(tokens)
        if not open_joins:
            break
        if not _accept(tokens, ","):
            raise _unexpected(tokens, "',' or ')'")
        open_joins[-1].append(len(ids) - 1)
        open_heights[-1] = max(open_heights[-1], height)
    _accept(tokens, ";")
    if tokens[-1]:
        raise _unexpected(tokens, "the end of the tree")
    if len(ids) < 2:
        raise InputError("not a Newick tree of two or more leaves")
    check_ids(ids, len(ids))
    return Tree.from_joins(tuple(ids), np.arange(len(ids)), heights, ranks)


def _comment(token: str) -> bool:
    return token.startswith("[") and token.endswith("]")


def _accept(tokens: list[str], mark: str) -> bool:
    return tokens[-1] == mark and bool(tokens.pop())


def _label(tokens: list[str]) -> str | None:
    if tokens[-1] in "()[]':;,":
        return None
    token = tokens.pop()
    return token[1:-1].replace("''", "'") if token.startswith("'") else token


def _length(tokens: list[str]) -> float:
    if not _accept(tokens, ":"):
        return 1.0
    try:
        length = float(tokens[-1])
    except ValueError:
        raise _unexpected(tokens, "a branch length") from None
    if not -inf < length < inf:
        raise _unexpected(tokens, "a finite branch length")
    tokens.pop()
    # Neighbour joining can give slightly negative lengths.
    return max(length, 0.0)


def _unexpected(tokens: list[str], wanted: str) -> InputError:
    found = repr("".join(reversed(tokens[-6:]))[:40]) if tokens[-1] else "the end of the text"
    return InputError(f"not a Newick tree: expected {wanted} but found {found}")
