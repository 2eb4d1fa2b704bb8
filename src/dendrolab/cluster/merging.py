"""The engine of `hclust` and `agnes`: merge the closest pair, update its distances, repeat.

A cluster sits in the slot of its first item, and owns that row of a condensed working matrix. A row
remembers its nearest later slot. When that one merges, the row goes stale: its old distance stays
as a lower bound, and the row is searched again only if that bound becomes the least of all.
"""

from typing import NamedTuple

import numpy as np

from dendrolab.cluster.registry import LINKAGES
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import row_offsets
from dendrolab.errors import InputError
from dendrolab.parallel import kernel

_WARD, _COMPLETE, _SINGLE, _AVERAGE, _WEIGHTED = range(len(LINKAGES))
_STALE = -1
_ALL_BITS = np.uint64(2**64 - 1)
# A matrix with more slots than this is packed as it empties, to fit the processor's cache sooner.
_PACK_ABOVE = 200


class _Slots(NamedTuple):
    """The distance between slots `i < j` is `work[rows[i] + j]`; the rest has a value per slot.

    `gone` has all bits set where a slot is empty. `bound` is the distance to `nearest`, and
    `passed` says that an earlier slot has come to tie with that one.
    """

    work: Floats
    rows: Ints
    sizes: Floats
    gone: Ints
    bound: Floats
    nearest: Ints
    passed: Mask


def merge_all(values: Floats, items: int, linkage: str, *, agnes: bool) -> tuple[Ints, Floats]:
    """The merges in order, each as one item from either side, and their heights."""
    formula = LINKAGES.index(linkage)
    squared = formula == _WARD and not agnes
    slots = _Slots(
        work=np.empty(len(values)),
        rows=row_offsets(items),
        sizes=np.ones(items),
        gone=np.zeros(items, dtype=np.uint64),
        bound=np.empty(items),
        nearest=np.empty(items, dtype=np.int64),
        passed=np.empty(items, dtype=np.bool_),
    )
    _load(slots, values, squared, agnes)
    pairs, heights = np.zeros((items - 1, 2), dtype=np.int64), np.zeros(items - 1)
    first_items = np.arange(items)
    while True:
        left = len(first_items)
        stage = slice(items - left, items - left + left // 3 if left > _PACK_ABOVE else None)
        if not _merge(slots, formula, agnes, pairs[stage], heights[stage]):
            raise InputError("the dissimilarities are too large to combine; scale them down")
        pairs[stage] = first_items[pairs[stage]]
        if left <= _PACK_ABOVE:
            # Rounding can put a merge a hair below the one before it.
            return pairs, np.maximum.accumulate(np.sqrt(heights) if squared else heights)
        first_items = first_items[slots.gone == 0]
        slots = _packed(slots)


def _packed(slots: _Slots) -> _Slots:
    """Drop the empty slots, moving the matrix in place."""
    kept = np.flatnonzero(slots.gone == 0).astype(np.uint32)
    _pack(slots.work, slots.rows, kept)
    nearest = slots.nearest[kept]
    return _Slots(
        work=slots.work,
        rows=row_offsets(len(kept)),
        sizes=slots.sizes[kept],
        gone=slots.gone[kept],
        bound=slots.bound[kept],
        nearest=np.where(nearest == _STALE, _STALE, np.searchsorted(kept, nearest)),
        passed=slots.passed[kept],
    )


@kernel
def _pack(work: Floats, rows: Ints, kept: Ints) -> None:
    filled = 0
    for place in range(len(kept)):
        row, later, target = np.uint64(rows[kept[place]]), kept[place + 1 :], work[filled:]
        for other in range(len(later)):
            target[other] = work[row + later[other]]
        filled += len(later)


@kernel
def _load(slots: _Slots, values: Floats, squared: bool, agnes: bool) -> None:
    for slot in range(len(slots.rows)):
        start = slots.rows[slot] + slot + 1
        source, target = values[start : slots.rows[slot] + len(slots.rows)], slots.work[start:]
        for place in range(len(source)):
            value = abs(np.float64(source[place]))  # `_least` would misread -0.0.
            target[place] = value * value if squared else value
        _search(slots, slot, agnes)


@kernel
def _merge(slots: _Slots, formula: int, agnes: bool, pairs: Ints, heights: Floats) -> bool:
    """Make as many merges as `pairs` has rows; False if a distance overflows."""
    work, rows, sizes, gone, bound, nearest, _ = slots
    count = len(rows)
    alive = np.arange(count)
    to_a, to_b, merged = np.zeros(count), np.zeros(count), np.zeros(count)
    for merge in range(len(heights)):
        a = _least(bound, gone, agnes)
        while nearest[a] == _STALE and bound[a] < np.inf:
            _search(slots, a, agnes)
            a = _least(bound, gone, agnes)
        b, height = nearest[a], bound[a]
        if not height < np.inf:
            return False
        pairs[merge, 0], pairs[merge, 1], heights[merge] = a, b, height
        above_a = _read(work, rows, alive, a, to_a)
        above_b = _read(work, rows, alive, b, to_b)
        _combine(to_a, to_b, sizes, a, b, height, formula, agnes, merged)
        _write(slots, alive[:above_a], a, b, to_a, to_b, merged, agnes)
        sizes[a] += sizes[b]
        gone[b] = _ALL_BITS
        later = alive[above_b:]
        for place in range(len(later) - 1):
            later[place] = later[place + 1]
        alive = alive[:-1]
        _search(slots, a, agnes)
    return True


@kernel
def _read(work: Floats, rows: Ints, alive: Ints, slot: int, distances: Floats) -> int:
    """Fill in the distances from `slot`, and return the number of clusters before it."""
    above = 0
    for place in range(len(alive)):
        above += alive[place] < slot
    # Unsigned indices spare the test for negative ones, so more reads are under way at once.
    for place in range(above):
        other = np.uint64(alive[place])
        distances[other] = work[np.uint64(rows[other] + slot)]
    source, target = work[rows[slot] + slot + 1 :], distances[slot + 1 :]
    for place in range(len(target)):
        target[place] = source[place]
    return above


@kernel
def _combine(
    to_a: Floats,
    to_b: Floats,
    sizes: Floats,
    slot_a: int,
    slot_b: int,
    between: float,
    formula: int,
    agnes: bool,
    merged: Floats,
) -> None:
    """Lance and Williams's update. R's two functions round it differently, which decides ties."""
    size_a, size_b = sizes[slot_a], sizes[slot_b]
    both = size_a + size_b
    for slot in range(len(merged)):
        a, b, size = to_a[slot], to_b[slot], sizes[slot]
        if formula == _COMPLETE:
            merged[slot] = max(a, b)
        elif formula == _SINGLE:
            merged[slot] = min(a, b)
        elif formula == _WEIGHTED:
            merged[slot] = (a + b) / 2
        elif formula == _AVERAGE and agnes:
            merged[slot] = size_a / both * a + size_b / both * b
        elif formula == _AVERAGE:
            merged[slot] = (size_a * a + size_b * b) / both
        elif agnes:
            total = both + size
            square = (size_a + size) / total * a * a + (size_b + size) / total * b * b
            merged[slot] = np.sqrt(square - size / total * between * between)
        else:
            square = (size_a + size) * a + (size_b + size) * b
            merged[slot] = (square - size * between) / (both + size)


@kernel
def _write(
    slots: _Slots,
    above: Ints,
    a: int,
    b: int,
    to_a: Floats,
    to_b: Floats,
    merged: Floats,
    agnes: bool,
) -> None:
    """Store the merged cluster's distances in slot `a`, and revise the rows that it concerns.

    `hclust` stays with a row's nearest slot when an earlier one merely comes to tie with it. So
    before a distance falls to what may be a tie, a stale row must find out which slot that is.
    """
    work, rows, _, _, bound, nearest, passed = slots
    for place in range(len(above)):
        slot = np.uint64(above[place])
        new = merged[slot]
        if (not agnes) & (nearest[slot] == _STALE) & (new < to_a[slot]) & (new <= to_b[slot]):
            _search(slots, above[place], agnes)
        work[np.uint64(rows[slot] + a)] = new
        if new < bound[slot]:
            bound[slot], nearest[slot], passed[slot] = new, a, False
        elif nearest[slot] == a or nearest[slot] == b:
            still_first = new == bound[slot] and not (agnes or passed[slot])
            nearest[slot] = a if still_first else _STALE
        elif new == bound[slot]:
            if agnes:
                nearest[slot] = _STALE
            elif a < nearest[slot]:
                passed[slot] = True
    source, target = merged[a + 1 :], work[rows[a] + a + 1 :]
    for place in range(len(source)):
        target[place] = source[place]
    for place in range(b):
        nearest[place] = _STALE if nearest[place] == b else nearest[place]


@kernel
def _search(slots: _Slots, slot: int, agnes: bool) -> None:
    start = slots.rows[slot]
    row = slots.work[start + slot + 1 : start + len(slots.rows)]
    place = _least(row, slots.gone[slot + 1 :], agnes)
    slots.bound[slot] = row[place] if place >= 0 else np.inf
    slots.nearest[slot] = slot + 1 + place if place >= 0 else _STALE
    slots.passed[slot] = False


@kernel
def _least(values: Floats, gone: Ints, last: bool) -> int:
    """The first or last place of the least value that is not gone, or -1 if all are.

    Non-negative floats sort as their bits do, and loops over integers compile to vector code.
    """
    bits, least = values.view(np.uint64), _ALL_BITS
    for place in range(len(bits)):
        least = min(least, bits[place] | gone[place])
    if least == _ALL_BITS:
        return -1
    direction, best = -1 if last else 1, len(bits)
    for place in range(len(bits)):
        best = min(best, place * direction if bits[place] | gone[place] == least else len(bits))
    return abs(best)
