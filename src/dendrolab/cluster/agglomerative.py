"""Agglomerative trees, equal to those of R's `hclust` and `agnes`, ties included.

Each cluster is known by its first item and owns that item's row of the condensed matrix. A row
remembers its nearest later cluster. When that one merges away the row goes stale: its old distance
stays as a lower bound, and the row is searched again only if that bound becomes the least of all.
"""

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.cluster.names import LINKAGES, linkage_name
from dendrolab.cluster.tree import Tree
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.errors import InputError
from dendrolab.parallel import kernel

_WARD, _COMPLETE, _SINGLE, _AVERAGE, _WEIGHTED = range(len(LINKAGES))
_STALE = -1


def hclust(d: Dissimilarity | ArrayLike, linkage: str = "complete") -> Tree:
    """Merge the closest clusters until one is left; among tied pairs, take the first.

    `d` is a `Dissimilarity` or a condensed array, and is not changed. `linkage` is "ward.D2" (or
    "ward"), "complete", "single", "average" or "weighted". Time is about quadratic, and memory is
    8 bytes a pair.

    >>> hclust([1, 2, 3], "average").newick()
    '(3:1.25,(1:0.5,2:0.5):0.75);'
    """
    return _build(as_dissimilarity(d), linkage, like_agnes=False)


def agnes(d: Dissimilarity | ArrayLike, linkage: str = "average") -> Tree:
    """As `hclust`, but among tied pairs take the last."""
    return _build(as_dissimilarity(d), linkage, like_agnes=True)


def _build(d: Dissimilarity, linkage: str, *, like_agnes: bool) -> Tree:
    formula = LINKAGES.index(linkage_name(linkage))
    squared = formula == _WARD and not like_agnes
    work = np.square(d.values, dtype=np.float64) if squared else d.values.astype(np.float64)
    pairs, heights = _agglomerate(work, len(d), formula, like_agnes)
    if heights[-1] == np.inf:
        raise InputError("the dissimilarities are too large to combine; scale them down")
    # Rounding can put a merge a hair below the one before it.
    heights = np.maximum.accumulate(np.sqrt(heights) if squared else heights)
    return Tree.from_merges(d.ids, pairs, heights)


@kernel
def _agglomerate(work, items, formula, like_agnes):
    pairs = np.zeros((items - 1, 2), dtype=np.int64)
    heights = np.full(items - 1, np.inf)
    alive = np.arange(items)
    rows = alive * (2 * items - alive - 3) // 2 - 1
    sizes = np.ones(items)
    bound = np.zeros(items)
    nearest = np.full(items, _STALE)
    passed = np.zeros(items, dtype=np.bool_)
    to_a, to_b, merged = np.zeros(items), np.zeros(items), np.zeros(items)
    for p in range(items):
        bound[p], nearest[p] = _search(work, rows[p], alive[p + 1 :], like_agnes)
    for merge in range(items - 1):
        count = items - merge
        while True:
            pa, least = 0, np.inf
            for p in range(count):
                if bound[p] < least or (like_agnes and bound[p] == least):
                    pa, least = p, bound[p]
            if least == np.inf:
                return pairs, heights
            if nearest[pa] != _STALE:
                break
            bound[pa], nearest[pa] = _search(work, rows[pa], alive[pa + 1 : count], like_agnes)
            passed[pa] = False
        a, b = alive[pa], nearest[pa]
        pb = pa
        while alive[pb] != b:
            pb += 1
        pairs[merge, 0], pairs[merge, 1], heights[merge] = a, b, least
        for p in range(pa):
            to_a[p] = work[rows[p] + a]
        for p in range(pa + 1, count):
            to_a[p] = work[rows[pa] + alive[p]]
        for p in range(pb):
            to_b[p] = work[rows[p] + b]
        for p in range(pb + 1, count):
            to_b[p] = work[rows[pb] + alive[p]]
        _combine(
            merged[:count], to_a, to_b, least, sizes[pa], sizes[pb], sizes, formula, like_agnes
        )
        for p in range(pa):
            new = merged[p]
            if nearest[p] == _STALE and not like_agnes and new < to_a[p] and new <= to_b[p]:
                bound[p], nearest[p] = _search(work, rows[p], alive[p + 1 : count], like_agnes)
                passed[p] = False
            work[rows[p] + a] = new
            if new < bound[p]:
                bound[p], nearest[p], passed[p] = new, a, False
            elif nearest[p] == a or nearest[p] == b:
                nearest[p] = a if new == bound[p] and not (like_agnes or passed[p]) else _STALE
            elif new == bound[p]:
                if like_agnes:
                    nearest[p] = _STALE
                elif a < nearest[p]:
                    passed[p] = True
        for p in range(pa + 1, count):
            work[rows[pa] + alive[p]] = merged[p]
            if nearest[p] == b:
                nearest[p] = _STALE
        sizes[pa] += sizes[pb]
        for p in range(pb, count - 1):
            alive[p], rows[p], sizes[p] = alive[p + 1], rows[p + 1], sizes[p + 1]
            bound[p], nearest[p], passed[p] = bound[p + 1], nearest[p + 1], passed[p + 1]
        bound[pa], nearest[pa] = _search(work, rows[pa], alive[pa + 1 : count - 1], like_agnes)
        passed[pa] = False
    return pairs, heights


@kernel
def _search(work, row, later, last):
    least, nearest = np.inf, _STALE
    for other in later:
        value = work[row + other]
        if value < least or (last and value == least):
            least, nearest = value, other
    return least, nearest


@kernel
def _combine(merged, to_a, to_b, between, size_a, size_b, sizes, formula, like_agnes):
    """Lance and Williams's update. R's two functions round it differently, which decides ties."""
    both = size_a + size_b
    for p in range(len(merged)):
        a, b, size = to_a[p], to_b[p], sizes[p]
        if formula == _COMPLETE:
            merged[p] = max(a, b)
        elif formula == _SINGLE:
            merged[p] = min(a, b)
        elif formula == _WEIGHTED:
            merged[p] = (a + b) / 2
        elif formula == _AVERAGE and like_agnes:
            merged[p] = size_a / both * a + size_b / both * b
        elif formula == _AVERAGE:
            merged[p] = (size_a * a + size_b * b) / both
        elif like_agnes:
            total = both + size
            square = (size_a + size) / total * a * a + (size_b + size) / total * b * b
            merged[p] = np.sqrt(square - size / total * between * between)
        else:
            merged[p] = ((size_a + size) * a + (size_b + size) * b - size * between) / (both + size)
