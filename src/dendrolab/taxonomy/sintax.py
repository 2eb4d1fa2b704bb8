"""SINTAX (Edgar 2016): bootstrap votes for the record that shares most of 32 sampled words."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bitcounts import Bits, add_rows, leaders, no_counts
from dendrolab.taxonomy.calls import Calls, no_calls
from dendrolab.taxonomy.index import (
    WORD_LENGTH,
    Match,
    Packed,
    WordIndex,
    distinct_words,
    fill_rows,
    match_query,
    sequence_at,
)
from dendrolab.taxonomy.indexed import Indexed

BOOTSTRAPS = 100
WORDS_DRAWN = 32


def sintax(queries: Packed, indexed: Indexed, *, seed: int) -> Calls:
    """Each query's draws depend on the seed and its own sequence, and on nothing else."""
    calls = no_calls(len(queries.offsets) - 1, indexed.taxa.shape[1])
    _classify(queries, indexed.words, indexed.taxa, seed, calls)
    return calls


@kernel
def _classify(queries: Packed, index: WordIndex, taxa: Ints, seed: int, calls: Calls) -> None:
    for query in range(len(calls.records)):
        codes = sequence_at(queries, query)
        match, strand = match_query(index, codes, index.all_records, WORD_LENGTH)
        if strand:
            votes = _vote(match, index, seed)
            calls.records[query] = _elect(votes, taxa, calls.confidence[query])
            calls.strands[query] = strand


@kernel
def _draw(state: int, choices: int) -> tuple[int, int]:
    """The next state of a 64-bit congruential generator (Knuth's), and a choice from its top."""
    state = state * 6364136223846793005 + 1442695040888963407
    return state, (state >> 33 & 0x7FFFFFFF) * choices >> 31


@kernel
def _vote(match: Match, index: WordIndex, seed: int) -> Ints:
    """The winner of each bootstrap in which any record holds a drawn word."""
    words, allowed, state = distinct_words(match.codes), index.all_records, seed
    for word in words:
        state = _draw(state ^ word, len(words))[0]
    draws = np.empty((BOOTSTRAPS, WORDS_DRAWN), dtype=np.int64)
    for picks in draws:
        for at in range(WORDS_DRAWN):
            state, picks[at] = _draw(state, len(words))
    rows = np.empty((len(words), len(allowed)), dtype=np.uint64)
    fill_rows(rows, index, words)
    blocks = _contending_blocks(rows, draws, leaders(match.planes, allowed)[1][0])
    rows = _take_blocks(rows, blocks)
    allowed = _take_blocks(allowed.reshape(1, -1), blocks)[0]
    votes = np.empty(BOOTSTRAPS, dtype=np.int64)
    cast = 0
    for picks in draws:
        planes = no_counts(len(picks), len(blocks))
        add_rows(planes, rows, picks)
        shared, tied = leaders(planes, allowed)
        if shared:
            state, winner = _draw(state, len(tied))
            votes[cast] = 64 * blocks[tied[winner] >> 6] + (tied[winner] & 63)
            cast += 1
    return votes[:cast]


@kernel
def _contending_blocks(rows: Bits, draws: Ints, favourite: int) -> Ints:
    """The blocks of 64 records that could win or tie some bootstrap; often few.

    No record holds more drawn words than its whole block does, and none wins with fewer than
    the `favourite` record holds. So leaving out the other blocks changes no vote.
    """
    width = rows.shape[1]
    held = np.zeros((len(rows), width + -width % 8), dtype=np.uint8)
    favoured = np.empty(len(rows), dtype=np.uint8)
    for word in range(len(rows)):
        favoured[word] = rows[word, favourite >> 6] >> np.uint64(favourite & 63) & np.uint64(1)
        for block in range(width):
            held[word, block] = rows[word, block] != 0
    # Counts stay under 256, so eight are added as one number.
    eights = held.view(np.uint64)
    contending = np.zeros(width, dtype=np.uint8)
    for picks in draws:
        sums, floor = np.zeros(eights.shape[1], dtype=np.uint64), 0
        for word in picks:
            floor += favoured[word]
            for at in range(len(sums)):
                sums[at] += eights[word, at]
        ceilings = sums.view(np.uint8)
        for block in range(width):
            contending[block] |= ceilings[block] >= floor
    return np.flatnonzero(contending)


@kernel
def _take_blocks(rows: Bits, blocks: Ints) -> Bits:
    taken = np.empty((len(rows), len(blocks)), dtype=np.uint64)
    for row in range(len(rows)):
        for at in range(len(blocks)):
            taken[row, at] = rows[row, np.uint64(blocks[at])]
    return taken


@kernel
def _elect(votes: Ints, taxa: Ints, confidence: Floats) -> int:
    """Follow the majority down the ranks, so that the result is one record's lineage."""
    elected = -1
    for rank in range(taxa.shape[1]):
        parent, most = elected, 0
        for vote in votes:
            taxon = taxa[vote, rank]
            counted = most and taxon == taxa[elected, rank]
            if not counted and (rank == 0 or taxa[vote, rank - 1] == taxa[parent, rank - 1]):
                count = 0
                for other in votes:
                    count += taxa[other, rank] == taxon
                if count > most:
                    elected, most = vote, count
        confidence[rank] = most / BOOTSTRAPS
    return elected
