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
def add_rows(rows: Bits, picks: Ints) -> Bits:
    """The planes that count, for each record, the picked rows that hold it.

    The number of picks must be a multiple of `ROWS_AT_ONCE`. That many rows go through a tree of
    adders into the planes of ones, twos and fours, which leaves one carry for the higher planes.
    """
    depth, width = int(np.log2(max(len(picks), ROWS_AT_ONCE))) + 1, rows.shape[1]
    planes = np.zeros((depth, width), dtype=np.uint64)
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
            if first + ROWS_AT_ONCE < 1 << plane:  # No count is this high yet.
                break
            for at in range(width):
                before = planes[plane, at]
                planes[plane, at] = before ^ carry[at]
                carry[at] &= before
    return planes


@kernel
def leaders(planes: Bits, allowed: Bits) -> tuple[int, Ints]:
    """The highest count among the allowed records, and the records that reach it."""
    # From the highest bit down, a record stays in the lead unless another has a bit that it lacks.
    leading = allowed.copy()
    count = 0
    for plane in range(len(planes) - 1, -1, -1):
        reached = np.uint64(0)
        for at in range(len(leading)):
            reached |= leading[at] & planes[plane, at]
        if reached:
            count += 1 << plane
            for at in range(len(leading)):
                leading[at] &= planes[plane, at]
    return count, _members(leading)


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
