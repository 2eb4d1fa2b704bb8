"""Which reference records hold each 8-mer, and so which are most like a query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrolab.core.arrays import Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bitcounts import ROWS_AT_ONCE, Bits, add_rows, flip_bit, leaders, row_of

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

    `rows` has a row of bits for each of the query's distinct `words`, then empty ones. `planes`
    counts the words that each record shares, and `best` is the highest count.
    """

    codes: Codes
    words: Ints
    rows: Bits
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
def _match_words(index: WordIndex, codes: Codes, allowed: Bits, step: np.int64) -> Match:
    starts, blocks, bits, _ = index
    words = distinct_words(codes)[::step]
    rows = np.zeros((len(words) + -len(words) % ROWS_AT_ONCE, len(allowed)), dtype=np.uint64)
    for position, word in enumerate(words):
        for entry in range(starts[word], starts[word + 1]):
            rows[position, blocks[entry]] = bits[entry]
    planes = add_rows(rows, np.arange(len(rows)))
    return Match(codes, words, rows, planes, leaders(planes, allowed)[0])


@kernel
def reverse_complement(codes: Codes) -> Codes:
    turned = np.empty_like(codes)
    for position, code in enumerate(codes):
        turned[-1 - position] = code if code == AMBIGUOUS else 3 - code
    return turned


@kernel
def match_query(index: WordIndex, codes: Codes, allowed: Bits) -> tuple[Match, int]:
    """The query's better strand, and which it is: 1, -1, or 0 if the query has no relative.

    A sample of words nearly always settles both. If not, the query must find twice as many words
    as it does when read backwards, which keeps its length and composition and nothing else.
    """
    # Plain numbers would each be compiled for anew.
    every, sampled = np.int64(1), np.int64(WORD_LENGTH)
    other = reverse_complement(codes)
    forward = _match_words(index, codes, allowed, sampled).best
    reverse = _match_words(index, other, allowed, sampled).best
    settled = max(forward, reverse) > 2 * min(forward, reverse) + _SURE_LEAD
    if not settled:
        forward = _match_words(index, codes, allowed, every).best
        reverse = _match_words(index, other, allowed, every).best
    match = _match_words(index, codes if forward >= reverse else other, allowed, every)
    if not settled:
        chance = _match_words(index, match.codes[::-1].copy(), allowed, every).best
        # Against few records chance can find next to nothing, so it has a floor.
        settled = match.best > 2 * max(chance, WORD_LENGTH + len(match.words) // 100)
    if not settled or len(match.words) < FEWEST_WORDS:
        return match, 0
    return match, 1 if forward >= reverse else -1


@kernel
def shortlist(index: WordIndex, codes: Codes, allowed: Bits, size: int) -> tuple[Codes, int, Ints]:
    """The query's better strand, which it is, and the records that share most words with it."""
    match, strand = match_query(index, codes, allowed)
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
    return match.codes, strand, chosen[:found]
