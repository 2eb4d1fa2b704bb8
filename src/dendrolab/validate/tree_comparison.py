"""How alike two trees are, on the leaves that they share."""

from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.tree import Tree
from dendrolab.errors import InputError
from dendrolab.validate.cophenetic import tree_correlation


@dataclass(frozen=True)
class TreeComparison:
    """`robinson_foulds` counts the clades found in only one of the two rooted trees.

    Its normalised form runs from 0 (the same clades) to 1 (none in common). `cophenetic` is the
    correlation between the heights at which the trees join each pair, NaN if either is flat.
    """

    leaves: int
    robinson_foulds: int
    normalised_robinson_foulds: float
    cophenetic: float


def compare_trees(a: Tree, b: Tree) -> TreeComparison:
    """Prune both trees to their common leaves, matched by identifier, and compare them.

    Raises:
        InputError: if they share fewer than two leaves.
    """
    a, b = on_common_leaves(a, b)
    places = np.argsort(a.leaf_order)
    # In a's leaf order each of a's clades is a run, so is known by its ends and its size.
    different = len(_clades(a, places) - _clades(b, places))
    return TreeComparison(
        len(a), 2 * different, different / max(len(a) - 2, 1), tree_correlation(a, b)
    )


def on_common_leaves(a: Tree, b: Tree) -> tuple[Tree, Tree]:
    """Both trees, pruned to the leaves that they share and with the same `ids`."""
    in_b = {name: item for item, name in enumerate(b.ids)}
    shared = [item for item, name in enumerate(a.ids) if name in in_b]
    if len(shared) < 2:
        raise InputError("the trees share fewer than two leaves, so cannot be compared")
    return a.take(shared), b.take(in_b[a.ids[item]] for item in shared)


def _clades(tree: Tree, places: Ints) -> set[tuple[int, int, int]]:
    spans = [(place, place, 1) for place in places.tolist()]
    for left, right in tree.children.tolist():
        (low, high, size), (other_low, other_high, other_size) = spans[left], spans[right]
        spans.append((min(low, other_low), max(high, other_high), size + other_size))
    return set(spans[len(tree) :])
