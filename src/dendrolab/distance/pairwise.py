"""Sums over the coordinates of pairs of points.

Each sum is added up in the order of the coordinates, as R and SciPy do, so that equal distances
stay equal; the speed comes from working on many pairs at once.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import pair_count, pair_index
from dendrolab.parallel import kernel, parallel_map

SQUARES, DIFFERENCES, MISMATCHES = range(3)

# A tile of sums this size stays in the processor's first cache.
TILE_ROWS, TILE_COLUMNS = 16, 256
_TERMS_PER_JOB = 2**26


def pair_sums(
    points: Floats,
    term: int,
    *,
    finish: Callable[[Floats], Floats],
    dtype: DTypeLike = np.float64,
    threads: int | None = None,
) -> Floats:
    """`finish` of the sum of `term` over the coordinates of each pair of rows, condensed."""
    items = len(points)
    axes = by_axis(points)
    values = np.empty(pair_count(items), dtype=dtype)
    step = TILE_ROWS * max(1, _TERMS_PER_JOB // (TILE_ROWS * items * max(len(axes), 64)))

    def fill(start: int) -> None:
        stop = min(start + step, items)
        first, last = (len(values) - pair_count(items - row) for row in (start, stop))
        sums = np.empty(last - first)
        _condensed_rows(axes, start, stop, term, sums)
        values[first:last] = finish(sums)

    if step >= items:
        fill(0)
    else:
        parallel_map(fill, range(0, items, step), threads=threads)
    return values


def euclidean(points: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """Condensed Euclidean distances between the rows, on one thread."""
    return pair_sums(points, SQUARES, finish=np.sqrt, dtype=dtype, threads=1)


def by_axis(points: Floats) -> Floats:
    """A row per coordinate, padded with zeros to a multiple of four, as `tile_sums` wants."""
    axes = np.zeros((-(-points.shape[1] // 4) * 4, len(points)))
    axes[: points.shape[1]] = points.T
    return axes


@kernel
def tile_sums(axes: Floats, top: int, left: int, term: int, tile: Floats) -> None:
    """Fill `tile` with the sums between the points from `top` on and those from `left` on."""
    height, width = min(len(tile), axes.shape[1] - top), min(tile.shape[1], axes.shape[1] - left)
    tile[:] = 0
    for axis in range(0, len(axes), 4):
        first, second = axes[axis, left:], axes[axis + 1, left:]
        third, fourth = axes[axis + 2, left:], axes[axis + 3, left:]
        for row in range(height):
            a, b = axes[axis, top + row], axes[axis + 1, top + row]
            c, d = axes[axis + 2, top + row], axes[axis + 3, top + row]
            for column in range(width):
                total = tile[row, column] + _term(term, a - first[column])
                total += _term(term, b - second[column])
                total += _term(term, c - third[column])
                tile[row, column] = total + _term(term, d - fourth[column])


@kernel
def _term(term: int, difference: float) -> float:
    if term == SQUARES:
        return difference * difference
    if term == DIFFERENCES:
        return abs(difference)
    return 1.0 if difference else 0.0


@kernel
def _condensed_rows(axes: Floats, start: int, stop: int, term: int, sums: Floats) -> None:
    items = axes.shape[1]
    tile = np.zeros((TILE_ROWS, TILE_COLUMNS))
    offset = pair_index(items, start, start + 1)
    for top in range(start, stop, TILE_ROWS):
        for left in range(top, items, TILE_COLUMNS):
            tile_sums(axes, top, left, term, tile)
            for item in range(top, min(top + TILE_ROWS, stop)):
                first = max(left, item + 1)
                source = tile[item - top, first - left : items - left]
                target = sums[pair_index(items, item, first) - offset :]
                for place in range(len(source)):
                    target[place] = source[place]
