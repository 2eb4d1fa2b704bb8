"""Values for all pairs of items, stored once each in SciPy's order (ab, ac, ad, bc, bd, cd)."""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dendrolab.core.arrays import Floats, Ints
from dendrolab.errors import InputError
from dendrolab.parallel import kernel


def pair_count(items: int) -> int:
    return items * (items - 1) // 2


def item_count(values: NDArray[Any]) -> int:
    items = (1 + isqrt(1 + 8 * values.size)) // 2
    if values.ndim != 1 or pair_count(items) != values.size:
        raise InputError(
            f"an array of shape {values.shape} is not a condensed matrix, which has n(n-1)/2 "
            "values in one row; scipy.spatial.distance.squareform makes one from a square matrix"
        )
    return items


@kernel
def pair_index(items: int, low: int, high: int) -> int:
    """Where the pair `low < high` is stored."""
    return low * (2 * items - low - 3) // 2 + high - 1


def row_offsets(items: int) -> Ints:
    """The pair `low < high` is at `row_offsets(items)[low] + high`."""
    return np.cumsum(np.arange(items)[::-1]) - items


def rows_of(values: Floats, items: int) -> list[Floats]:
    """Writable views: for each item, its pairs with the later items."""
    return np.split(values, np.cumsum(np.arange(items - 1, 0, -1)))


def take_pairs(values: NDArray[Any], chosen: ArrayLike) -> NDArray[Any]:
    """The condensed matrix of the chosen items, in the order given; a repeated item pairs at 0."""
    order = np.asarray(chosen, dtype=np.int64)
    taken = np.zeros(pair_count(len(order)), dtype=values.dtype)
    # Filling rows in the source's order keeps its columns in the processor's cache.
    _take_pairs(values, item_count(values), order, np.argsort(order), taken)
    return taken


@kernel
def _take_pairs(
    values: NDArray[Any], items: int, chosen: Ints, rows: Ints, taken: NDArray[Any]
) -> None:
    for row in rows:
        first = chosen[row]
        position = pair_index(len(chosen), row, row + 1)
        for second in chosen[row + 1 :]:
            if first != second:
                taken[position] = values[pair_index(items, min(first, second), max(first, second))]
            position += 1


@kernel
def read_row(values: Floats, items: int, members: Ints, place: int, row: Floats) -> None:
    """Fill `row` with the distances from `members[place]` to `members`, which must ascend."""
    item = members[place]
    for other in range(place):
        row[other] = values[pair_index(items, members[other], item)]
    row[place] = 0
    start, later, rest = pair_index(items, item, 0), members[place + 1 :], row[place + 1 :]
    for other in range(len(later)):
        rest[other] = values[start + later[other]]


def write_row(values: Floats, item: int, row: Floats) -> None:
    """Set an item's pairs from `row`, which has a value for every item; its own is ignored."""
    others = np.delete(np.arange(len(row)), item)
    values[row_offsets(len(row))[np.minimum(item, others)] + np.maximum(item, others)] = row[others]
