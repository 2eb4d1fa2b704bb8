"""Counting for all reference records at once.

A row holds one bit per record. Counts are held as planes: plane p has bit p of each record's
count, so one machine instruction adds to hundreds of counters.
"""

import numpy as np
from numpy.typing import NDArray

from dendrolab.core.arrays import Ints, Mask
from dendrolab.parallel import kernel

Bits = NDArray[np.uint64]

ROWS_AT_ONCE = 8


def row_of(present: Mask) -> Bits:
    padded = np.concatenate([present, np.zeros(-len(present) % 64, dtype=bool)])
    return np.packbits(padded, bitorder="little").view(np.uint64)


@kernel
def flip_bit(row: Bits, record: int) -> None:
    row[np.uint64(record >> 6)] ^= np.uint64(1) << np.uint64(record & 63)


@kernel
def _add_bits(a: np.uint64, b: np.uint64, c: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The sum and the carry."""
    return a ^ b ^ c, (a & b) | ((a ^ b) & c)


@kernel
def without(row: Bits, first: int, end: int) -> Bits:
    """The row without the records from `first` up to `end`."""
    left = row.copy()
    for at in range(first >> 6, (end + 63) >> 6):
        low, high = max(first - 64 * at, 0), min(end - 64 * at, 64)
        if low < high:
            left[at] &= ~(~np.uint64(0) >> np.uint64(64 - high + low) << np.uint64(low))
    return left


@kernel
def no_counts(most: int, width: int) -> Bits:
    """Planes that can count up to `most`."""
    return np.zeros((int(np.log2(max(most, ROWS_AT_ONCE))) + 1, width), dtype=np.uint64)


@kernel
def add_rows(planes: Bits, rows: Bits, picks: Ints) -> None:
    """Count, for each record, the picked rows that hold it.

    The number of picks must be a multiple of `ROWS_AT_ONCE`. That many rows go through a tree of
    adders into the planes of ones, twos and fours, which leaves one carry for the higher planes.
    """
    depth, width = planes.shape
    carry = np.empty(width, dtype=np.uint64)
    for first in range(0, len(picks), ROWS_AT_ONCE):
        a, b, c, d = picks[first], picks[first + 1], picks[first + 2], picks[first + 3]
        e, f, g, h = picks[first + 4], picks[first + 5], picks[first + 6], picks[first + 7]
        for at in range(width):
            ones, two_ab = _add_bits(planes[0, at], rows[a, at], rows[b, at])
            ones, two_cd = _add_bits(ones, rows[c, at], rows[d, at])
            ones, two_ef = _add_bits(ones, rows[e, at], rows[f, at])
            planes[0, at], two_gh = _add_bits(ones, rows[g, at], rows[h, at])
            twos, four_ad = _add_bits(planes[1, at], two_ab, two_cd)
            planes[1, at], four_eh = _add_bits(twos, two_ef, two_gh)
            planes[2, at], carry[at] = _add_bits(planes[2, at], four_ad, four_eh)
        for plane in range(3, depth):
            carried = np.uint64(0)
            for at in range(width):
                before = planes[plane, at]
                planes[plane, at] = before ^ carry[at]
                carry[at] &= before
                carried |= carry[at]
            if not carried:
                break


@kernel
def leaders(planes: Bits, allowed: Bits) -> tuple[int, Ints]:
    """The highest count among the allowed records, and the records that reach it."""
    leading = allowed.copy()
    return keep_leaders(planes, leading), _members(leading)


@kernel
def keep_leaders(planes: Bits, leading: Bits) -> int:
    """The highest count among the records in `leading`, which loses those that fall short."""
    # From the highest bit down, a record stays in the lead unless another has a bit that it lacks.
    count = 0
    for plane in range(len(planes) - 1, -1, -1):
        reached = np.uint64(0)
        for at in range(len(leading)):
            reached |= leading[at] & planes[plane, at]
        if reached:
            count += 1 << plane
            for at in range(len(leading)):
                leading[at] &= planes[plane, at]
    return count


@kernel
def mean_count(planes: Bits, allowed: Bits) -> float:
    total = records = 0
    for at in range(len(allowed)):
        if allowed[at]:
            records += bit_count(allowed[at])
            for plane in range(len(planes)):
                total += bit_count(planes[plane, at] & allowed[at]) << plane
    return total / max(records, 1)


@kernel
def bit_count(bits: np.uint64) -> int:
    """LLVM makes one instruction of this loop."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


@kernel
def _members(row: Bits) -> Ints:
    filled = 0
    for at in range(len(row)):
        filled += row[at] != 0
    records = np.empty(64 * filled, dtype=np.int32)
    found = 0
    for at in range(len(row)):
        if row[at]:
            for bit in range(64):
                # Each record is written, and kept only if its bit is set: no branch to mispredict.
                records[found] = 64 * at + bit
                found += row[at] >> np.uint64(bit) & np.uint64(1) != 0
    return records[:found]
