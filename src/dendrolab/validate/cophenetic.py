"""Correlations with the cophenetic distance: the height at which a tree joins two items.

The distances are made a row at a time, so no matrix is held.
"""

from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_count, pair_index
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.core.tree import TIE_TOLERANCE, Tree
from dendrolab.errors import InputError
from dendrolab.parallel import kernel


def cophenetic_correlation(tree: Tree, d: Dissimilarity | ArrayLike) -> float:
    """Pearson's r between the tree and `d`, with items in the same order; NaN if one is flat."""
    d = as_dissimilarity(d)
    if len(d) != len(tree):
        raise InputError(f"the tree has {len(tree):,} leaves but there are {len(d):,} items")
    places, joins, squares = _centred(tree)
    product, total, other_squares = _against_values(places, joins, d.values)
    return _correlation(product, squares, other_squares - total**2 / len(d.values))


def tree_correlation(first: Tree, second: Tree) -> float:
    """Pearson's r between two trees of the same items in the same order; NaN if one is flat."""
    places, joins, squares = _centred(first)
    other_places, other_joins, other_squares = _centred(second)
    product = _against_tree(joins, other_places[np.argsort(places)], other_joins)
    return _correlation(product, squares, other_squares)


def _centred(tree: Tree) -> tuple[Ints, Floats, float]:
    """Each item's place, the heights between neighbours less the mean, and the sum of squares."""
    pairs = np.append(np.ones(len(tree)), tree.linkage_matrix[:, 3])[tree.children].prod(axis=1)
    heights = tree.heights - tree.heights[-1]
    if tree.heights[0] > tree.heights[-1] * (1 - TIE_TOLERANCE):
        heights[:] = 0
    heights -= (pairs * heights).sum() / pair_count(len(tree))
    order, joins = tree.layout()
    return np.argsort(order), heights[joins], float((pairs * heights**2).sum())


def _correlation(product: float, squares: float, other_squares: float) -> float:
    if squares <= 0 or other_squares <= 0:
        return nan
    return max(-1.0, min(1.0, product / sqrt(squares) / sqrt(other_squares)))


@kernel
def _against_values(places: Ints, joins: Floats, values: Floats) -> tuple[float, float, float]:
    items = len(places)
    heights = np.zeros(items)
    # Measuring from one of the values keeps the sum of squares from cancelling.
    origin = np.float64(values[0])
    product = total = squares = 0.0
    for item in range(items - 1):
        _heights_from(joins, places[item], heights)
        row, later = values[pair_index(items, item, item + 1) :], places[item + 1 :]
        for other in range(len(later)):
            value = row[other] - origin
            product += value * heights[later[other]]
            total += value
            squares += value * value
    return product, total, squares


@kernel
def _against_tree(joins: Floats, other_places: Ints, other_joins: Floats) -> float:
    heights = np.zeros(len(other_places))
    product = 0.0
    for place in range(len(joins)):
        _heights_from(other_joins, other_places[place], heights)
        height = -np.inf
        for later in range(place, len(joins)):
            height = max(height, joins[later])
            product += height * heights[other_places[later + 1]]
    return product


@kernel
def _heights_from(joins: Floats, place: int, heights: Floats) -> None:
    """Two leaves meet at the highest join between them."""
    height, after, targets = -np.inf, joins[place:], heights[place + 1 :]
    for step in range(len(after)):
        height = max(height, after[step])
        targets[step] = height
    height = -np.inf
    for other in range(place - 1, -1, -1):
        height = max(height, joins[other])
        heights[other] = height
