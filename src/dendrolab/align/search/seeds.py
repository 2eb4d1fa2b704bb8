"""Candidate pairs: those that share a spaced seed, around which they align well without gaps.

Whether a pair is a candidate depends on its two sequences and the `Sieve` alone. So the work can be
shared out in any way, and a grown set finds what a fresh search would.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log, log2
from typing import NamedTuple

import numpy as np

from dendrolab.align.scoring import PROTEIN, Encoded, local_scheme
from dendrolab.align.vectors import WINDOW, count_equal, inlined
from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import Progress, kernel, parallel_map, thread_count

# Residues that often replace one another, and each group's share of a usual protein.
_GROUPS = {
    "A": 0.085,
    "ST": 0.12,
    "KR": 0.11,
    "EQ": 0.105,
    "DN": 0.095,
    "ILVM": 0.25,
    "FYW": 0.085,
    "G": 0.07,
    "P": 0.045,
    "H": 0.022,
    "C": 0.013,
}
# A seed takes these places in turn until its letters are rare enough, so that all are as selective.
_SHAPES = np.array(
    [
        [0, 1, 2, 3, 4, 5, 7, 8, 10, 11, 12, 14],
        [0, 1, 3, 4, 7, 8, 10, 11, 14, 15, 17, 18],
        [0, 2, 3, 6, 7, 9, 11, 13, 14, 16, 17, 20],
        [0, 1, 2, 5, 9, 11, 12, 15, 16, 18, 19, 22],
    ]
)
# A residue is held as 4 times its group plus its place there, so one byte serves both tests.
_GROUP_MASK, _UNKNOWN, _BLANK = 0xFC, 0xFE, 0xFF
_GAP = WINDOW // 2
_FEWEST_GROUPS = 3
# The window around a seed ends within the blanks. They match each other, which lets peptides pass.
_BEFORE, _FEWEST_ALIKE = _GAP - 2, 21
_DROP = 20
# Karlin and Altschul's lambda for BLOSUM62 without gaps.
_SCALE = 0.318
_MOST_SEEDS_HELD = 2**24
_POSITION_BITS, _HASH_BITS, _REMEMBERED_BITS = 36, 27, 20
_POSITION = 2**_POSITION_BITS - 1
_MIX = np.uint64(0x9E3779B97F4A7C15)
_AT_ONCE = 2**22


class Sieve(NamedTuple):
    """How rare a seed must be, and by how much an alignment without gaps must beat log2(mn)."""

    seed_bits: float
    excess_bits: float

    @classmethod
    def for_size(cls, residues: int) -> "Sieve":
        """Stricter for a larger set, so that chance costs each residue about the same."""
        doublings = 2 * ceil(log2(max(residues / 2**24, 1)) / 2)
        return cls(16.0 + doublings, 8.0 + doublings)


class Pass(NamedTuple):
    """One of the `shares` into which the seeds of a shape are dealt."""

    shape: int
    share: int
    shares: int


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    """All that a worker needs to find its share of the pairs that involve the first `new`."""

    encoded: Encoded
    new: int
    sieve: Sieve
    passes: Sequence[Pass]


def plan_scans(encoded: Encoded, new: int, sieve: Sieve, count: int) -> list[Scan]:
    """At most `count` scans of about equal cost."""
    shares = max(ceil(len(encoded.codes) / _MOST_SEEDS_HELD), ceil(count / len(_SHAPES)))
    passes = [Pass(shape, one, shares) for shape in range(len(_SHAPES)) for one in range(shares)]
    return [Scan(encoded, new, sieve, passes[first::count]) for first in range(count if new else 0)]


def scan_seeds(scan: Scan, *, threads: int | None = None, progress: Progress | None = None) -> Ints:
    """The candidates in order, each as `first * sequences + second` with first < second."""
    text = _Text(scan.encoded)
    rarities = -np.log2(list(_GROUPS.values()))
    lengths = np.maximum(scan.encoded.lengths, 1)
    needed = (np.log(lengths) + scan.sieve.excess_bits * log(2) / 2) / _SCALE
    fixed = (text.letters, text.owners, text.starts[scan.new], text.matrix, needed)

    def one_pass(part: Pass) -> Ints:
        shape, bits = _SHAPES[part.shape], scan.sieve.seed_bits
        seeds = np.empty(len(text.letters) // part.shares, dtype=np.int64)
        while (count := _seeds(text.letters, shape, rarities, bits, *part[1:], seeds)) > len(seeds):
            seeds = np.empty(count, dtype=np.int64)
        seeds = seeds[:count]
        seeds.sort()
        # Relatives share many seeds. Forgetting a pair that was found costs only time.
        remembered = np.zeros(2**_REMEMBERED_BITS, np.int64)
        found, done, room = sorted_set([]), 0, _AT_ONCE
        while done < len(seeds):
            fresh = np.empty(room, np.int64)
            done, count = _join(seeds, done, *fixed, remembered, fresh)
            found = sorted_set([found, fresh[:count]])
            room = max(room if count else 2 * room, len(found))
        return found

    found = sorted_set([])
    at_once = thread_count(threads)
    for first in range(0, len(scan.passes), at_once):
        passes = scan.passes[first : first + at_once]
        found = sorted_set([found, *parallel_map(one_pass, passes, threads=threads)])
        if progress:
            progress(first + len(passes), len(scan.passes))
    return found


def sorted_set(parts: Sequence[Ints]) -> Ints:
    """NumPy's `unique` hashes, which for millions of integers is slower than sorting them."""
    values = np.concatenate([np.empty(0, np.int64), *parts])
    values.sort()
    return values[np.diff(values, prepend=-1) > 0]


class _Text:
    """The sequences end to end with blanks around each. `owners` has an entry for every `_GAP`."""

    def __init__(self, encoded: Encoded) -> None:
        byte_of = np.full(len(PROTEIN.order), _UNKNOWN, dtype=np.uint8)
        for number, group in enumerate(_GROUPS):
            byte_of[list(map(PROTEIN.order.index, group))] = 4 * number + np.arange(len(group))
        self.matrix = np.full((256, 256), -_DROP - 1, dtype=np.int8)
        self.matrix[np.ix_(byte_of, byte_of)] = local_scheme("protein").matrix
        self.matrix[_UNKNOWN, byte_of] = self.matrix[byte_of, _UNKNOWN] = -1

        spans = -(-encoded.lengths // _GAP) + 1
        self.owners = np.append(0, np.repeat(np.arange(len(spans)), spans)).astype(np.int32)
        self.starts = _GAP * np.cumsum(np.append(1, spans))
        self.letters = np.full(self.starts[-1] + _GAP, _BLANK, dtype=np.uint8)
        sequences = np.split(byte_of[encoded.codes], encoded.starts[1:-1])
        for start, sequence in zip(self.starts, sequences, strict=False):
            self.letters[start : start + len(sequence)] = sequence


@inlined
def _hash(number: int) -> np.int64:
    return np.int64(np.uint64(number) * _MIX >> np.uint64(64 - _HASH_BITS))


@kernel
def _seeds(
    letters: Ints, shape: Ints, rarities: Floats, bits: float, share: int, shares: int, seeds: Ints
) -> int:
    """Fill `seeds` with a hash of each in this share, above its position. Returns their number."""
    count = 0
    for position in range(len(letters) - _GAP):
        word = seen = kinds = 0
        # The first letters, which every seed has, choose the share; so most places are soon passed.
        for step in range(_FEWEST_GROUPS):
            word = word * 64 + (letters[np.uint64(position + shape[step])] >> 2)
        if _hash(word) * shares >> _HASH_BITS != share:
            continue
        word = 0
        rarity = 0.0
        for offset in shape:
            group = letters[np.uint64(position + offset)] >> 2
            if group >= len(rarities):
                break
            word = word * 16 + group + 1
            kinds += 1 - (seen >> group & 1)
            seen |= 1 << group
            rarity += rarities[np.uint64(group)]
            if rarity >= bits:
                break
        # Seeds of one or two groups mark repeats, not kinship.
        if rarity >= bits and kinds >= _FEWEST_GROUPS:
            if count < len(seeds):
                seeds[count] = _hash(word) << _POSITION_BITS | position
            count += 1
    return count


@kernel
def _join(
    seeds: Ints,
    done: int,
    letters: Ints,
    owners: Ints,
    new_end: int,
    matrix: Ints,
    needed: Floats,
    remembered: Ints,
    found: Ints,
) -> tuple[int, int]:
    """Try each seed with its later equals until `found` is full. Returns how far each has got."""
    count, end = 0, done
    for index in range(done, len(seeds)):
        while end < len(seeds) and seeds[end] <= seeds[index] | _POSITION:
            end += 1
        here = seeds[index] & _POSITION
        if here >= new_end:
            continue
        if count + end - index > len(found):
            return index, count
        # The free end of `found` holds the positions that pass the first test.
        passed = count
        for other in range(index + 1, end):
            there = seeds[np.uint64(other)] & _POSITION
            found[np.uint64(passed)] = there
            alike = count_equal(letters, here - _BEFORE, there - _BEFORE, _GROUP_MASK)
            passed += alike >= _FEWEST_ALIKE
        for slot in range(count, passed):
            there = found[slot]
            first, second = owners[here // _GAP], owners[there // _GAP]
            pair = first * len(needed) + second
            place = _hash(pair) >> _HASH_BITS - _REMEMBERED_BITS
            if first == second or remembered[place] == pair:
                continue
            enough, best = needed[first] + needed[second], 0
            for side in range(2):
                score, offset = best, -side
                while best - _DROP <= score < enough:
                    ours, theirs = np.uint64(here + offset), np.uint64(there + offset)
                    score += matrix[letters[ours], letters[theirs]]
                    best = max(best, score)
                    offset += 1 - 2 * side
            if best >= enough:
                found[count] = remembered[place] = pair
                count += 1
    return len(seeds), count
