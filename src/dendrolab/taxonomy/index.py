"""Which reference records hold each 8-mer, and so which are most like a query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrolab.core.arrays import Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bitcounts import (
    ROWS_AT_ONCE,
    Bits,
    add_rows,
    flip_bit,
    keep_leaders,
    leaders,
    no_counts,
    row_of,
)

Codes = NDArray[np.uint8]

WORD_LENGTH = 8
WORD_COUNT = 4**WORD_LENGTH
FEWEST_WORDS = 32
AMBIGUOUS = 4
_SURE_LEAD = 8  # In sampled words, which do not overlap and so seldom match by chance.
_CODE_TABLE = bytes("ACGT".find(chr(byte)) % (AMBIGUOUS + 1) for byte in range(256))


class Packed(NamedTuple):
    """Sequences end to end, as A 0, C 1, G 2, T 3 and `AMBIGUOUS`."""

    codes: Codes
    offsets: Ints


class WordIndex(NamedTuple):
    """Each word's row of bits, as the `blocks` of 64 records that are not empty and their `bits`.

    Word w's are at `starts[w]:starts[w + 1]`. Relatives share words, so sorted records pack well.
    """

    starts: NDArray[np.uint64]
    blocks: NDArray[np.uint32]
    bits: Bits
    all_records: Bits


class Match(NamedTuple):
    """One strand of a query against every record.

    `planes` counts how many of the query's `words` each record holds, and `best` is the highest
    count.
    """

    codes: Codes
    words: Ints
    planes: Bits
    best: int


def pack(sequences: Sequence[str]) -> Packed:
    text = bytearray("".join(sequences), "ascii").translate(_CODE_TABLE)
    offsets = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
    return Packed(np.frombuffer(text, dtype=np.uint8), offsets)


def build_index(records: Packed) -> WordIndex:
    all_records = row_of(np.ones(len(records.offsets) - 1, dtype=bool))
    sizes = np.zeros(WORD_COUNT + 1, dtype=np.uint64)
    parts = []
    for block in range(len(all_records)):
        held = _block_bits(records, block)
        words = np.flatnonzero(held != 0)
        sizes[words + 1] += 1
        parts.append((words.astype(np.uint16), held[words]))
    starts = np.cumsum(sizes)
    blocks, bits = np.empty(starts[-1], dtype=np.uint32), np.empty(starts[-1], dtype=np.uint64)
    ends = starts.astype(np.int64)
    for block, (its_words, its_bits) in enumerate(parts):
        entries = ends[its_words]
        blocks[entries], bits[entries], ends[its_words] = block, its_bits, entries + 1
    return WordIndex(starts, blocks, bits, all_records)


@kernel
def sequence_at(packed: Packed, number: int) -> Codes:
    return packed.codes[packed.offsets[number] : packed.offsets[number + 1]]


@kernel
def distinct_words(codes: Codes) -> Ints:
    """Each unambiguous word once, in order of first appearance."""
    seen = np.zeros(WORD_COUNT // 8, dtype=np.uint8)
    words = np.empty(len(codes), dtype=np.int32)
    found = word = run = 0
    for code in codes:
        word = (word * 4 + (code & 3)) & (WORD_COUNT - 1)
        run = 0 if code == AMBIGUOUS else run + 1
        if run >= WORD_LENGTH and not seen[word >> 3] >> (word & 7) & 1:
            seen[word >> 3] |= 1 << (word & 7)
            words[found] = word
            found += 1
    return words[:found]


@kernel
def _block_bits(records: Packed, block: int) -> Bits:
    """For each word, which of the block's 64 records hold it."""
    bits = np.zeros(WORD_COUNT, dtype=np.uint64)
    for record in range(64 * block, min(64 * block + 64, len(records.offsets) - 1)):
        for word in distinct_words(sequence_at(records, record)):
            bits[word] |= np.uint64(1) << np.uint64(record & 63)
    return bits


@kernel
def fill_rows(rows: Bits, index: WordIndex, words: Ints) -> None:
    """Put each word's row of bits into `rows`, and empty those that are left over."""
    starts, blocks, bits, _ = index
    rows.fill(0)
    for position, word in enumerate(words):
        row = rows[position]
        for entry in range(starts[word], starts[word + 1]):
            row[blocks[entry]] = bits[entry]


@kernel
def _match_words(index: WordIndex, codes: Codes, allowed: Bits, step: np.int64) -> Match:
    words = distinct_words(codes)[::step].copy()
    planes, picks = no_counts(len(words), len(allowed)), np.arange(ROWS_AT_ONCE)
    # A few rows at a time stay in the processor's first cache.
    rows = np.empty((ROWS_AT_ONCE, len(allowed)), dtype=np.uint64)
    for first in range(0, len(words), ROWS_AT_ONCE):
        fill_rows(rows, index, words[first : first + ROWS_AT_ONCE])
        add_rows(planes, rows, picks)
    return Match(codes, words, planes, keep_leaders(planes, allowed.copy()))


@kernel
def reverse_complement(codes: Codes) -> Codes:
    turned = np.empty_like(codes)
    for position, code in enumerate(codes):
        turned[-1 - position] = code if code == AMBIGUOUS else 3 - code
    return turned


@kernel
def match_query(index: WordIndex, codes: Codes, allowed: Bits, step: int) -> tuple[Match, int]:
    """Every `step`th word of the query's better strand, and which that is: 1, -1, or 0 for none.

    A sample of words nearly always settles the strand. If not, the query must find twice as many
    words as it does when read backwards, which keeps its length and composition and nothing else.
    """
    # Plain numbers would each be compiled for anew.
    every, sampled = np.int64(1), np.int64(WORD_LENGTH)
    other = reverse_complement(codes)
    forward = _match_words(index, codes, allowed, sampled)
    reverse = _match_words(index, other, allowed, sampled)
    settled = max(forward.best, reverse.best) > 2 * min(forward.best, reverse.best) + _SURE_LEAD
    if not settled:
        forward = _match_words(index, codes, allowed, every)
        reverse = _match_words(index, other, allowed, every)
    match, strand = (forward, 1) if forward.best >= reverse.best else (reverse, -1)
    if not settled:
        chance = _match_words(index, match.codes[::-1].copy(), allowed, every).best
        # Against few records chance can find next to nothing, so it has a floor.
        if match.best <= 2 * max(chance, WORD_LENGTH + len(match.words) // 100):
            return match, 0
    if len(distinct_words(codes)) < FEWEST_WORDS:
        return match, 0
    return _match_words(index, match.codes, allowed, np.int64(step)), strand


@kernel
def shortlist(match: Match, allowed: Bits, size: int) -> Ints:
    """The records that share most words with the query, from the most down."""
    chosen = np.empty(size, dtype=np.int64)
    left = allowed.copy()
    found = 0
    while found < size:
        count, tied = leaders(match.planes, left)
        if not count:
            break
        # Records are sorted by lineage, so even steps through a tie sample all its taxa.
        taken = min(len(tied), size - found)
        for step in range(taken):
            chosen[found] = tied[step * (len(tied) - 1) // max(taken - 1, 1)]
            flip_bit(left, chosen[found])
            found += 1
    return chosen[:found]
