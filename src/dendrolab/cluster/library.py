"""The trees for a notebook: from any form of distances, whatever the order of named items."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dendrolab.cluster import agglomerative, divisive
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.core.identifiers import check_ids, numbered_ids
from dendrolab.core.tree import Tree
from dendrolab.errors import InputError
from dendrolab.io.matrix import ROUNDING


def hclust(d: Any, linkage: str = "complete") -> Tree:
    """Merge the closest clusters until one is left, as R's `hclust` does.

    Time is about quadratic in the number of items, and memory is 8 bytes a pair, or twice that if
    named items must be sorted.

    Parameters
    ----------
    d
        Distances: a condensed or square array, a square DataFrame, or a `Dissimilarity`. Of tied
        pairs the first is merged: in the order of the identifiers, or else of the array.
    linkage
        "ward.D2" (or "ward"), "complete", "single", "average" or "weighted".

    Returns
    -------
    A `Tree` whose items are in the order of `d`.

    Examples
    --------
    >>> hclust([[0, 1, 2], [1, 0, 3], [2, 3, 0]], "average").newick()
    '(3:1.25,(1:0.5,2:0.5):0.75);'
    """
    return _build(d, lambda ordered: agglomerative.hclust(ordered, linkage))


def agnes(d: Any, linkage: str = "average") -> Tree:
    """As `hclust`, and at its cost, but of tied pairs merge the last, as R's `agnes` does.

    Parameters
    ----------
    d, linkage
        As for `hclust`.

    Examples
    --------
    >>> agnes([1, 2, 1]).cut(2).tolist(), hclust([1, 2, 1]).cut(2).tolist()
    ([1, 2, 2], [1, 1, 2])
    """
    return _build(d, lambda ordered: agglomerative.agnes(ordered, linkage))


def diana(d: Any) -> Tree:
    """Split clusters until only items are left, as R's `diana` does. A height is a diameter.

    Time is about quadratic, but cubic if split after split moves nearly all items.

    Parameters
    ----------
    d
        As for `hclust`.

    Examples
    --------
    >>> diana([1, 2, 3]).heights.tolist()
    [1.0, 3.0]
    """
    return _build(d, divisive.diana)


def _build(source: Any, build: Callable[[Dissimilarity], Tree]) -> Tree:
    if isinstance(source, Dissimilarity):
        d = source
    elif hasattr(source, "columns"):
        d = _from_frame(source)
    else:
        values = np.asarray(source, dtype=np.float64)
        return build(
            _from_square(numbered_ids(len(values)), values)
            if values.ndim == 2
            else as_dissimilarity(values)
        )
    order = sorted(range(len(d)), key=d.ids.__getitem__)
    if order == list(range(len(d))):
        return build(d)
    return build(d.take(order)).take(np.argsort(order).tolist())


def _from_frame(frame: Any) -> Dissimilarity:
    ids, headings = tuple(map(str, frame.index)), tuple(map(str, frame.columns))
    check_ids(ids, len(ids))
    if sorted(ids) != sorted(headings):
        raise InputError("the rows and the columns of a distance matrix must name the same items")
    column_of = {name: column for column, name in enumerate(headings)}
    return _from_square(ids, frame.to_numpy(np.float64)[:, [column_of[name] for name in ids]])


def _from_square(ids: tuple[str, ...], square: Any) -> Dissimilarity:
    from scipy.spatial.distance import squareform

    if square.shape != (len(ids), len(ids)):
        raise InputError(f"a distance matrix must be square, but its shape is {square.shape}")
    upper, lower = (squareform(half, checks=False) for half in (square, square.T))
    noise = ROUNDING * np.abs(upper).max(initial=0)
    if (np.abs(upper - lower) > noise).any() or (np.abs(square.diagonal()) > noise).any():
        raise InputError("a distance matrix must be symmetric, with zeros on its diagonal")
    values = np.maximum(upper, lower, out=upper)
    values[(values < 0) & (values >= -noise)] = 0
    return Dissimilarity(ids, values)
