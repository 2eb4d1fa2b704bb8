"""SINTAX (Edgar 2016): bootstrap votes for the record that shares most of 32 sampled words."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bitcounts import Bits, add_rows, leaders
from dendrolab.taxonomy.calls import Calls, no_calls
from dendrolab.taxonomy.index import Match, Packed, WordIndex, match_query, sequence_at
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
        match, strand = match_query(index, sequence_at(queries, query), index.all_records)
        if strand:
            votes = _vote(match, index.all_records, seed)
            calls.records[query] = _elect(votes, taxa, calls.confidence[query])
            calls.strands[query] = strand


@kernel
def _draw(state: int, choices: int) -> tuple[int, int]:
    """The next state of a 64-bit congruential generator (Knuth's), and a choice from its top."""
    state = state * 6364136223846793005 + 1442695040888963407
    return state, (state >> 33 & 0x7FFFFFFF) * choices >> 31


@kernel
def _vote(match: Match, allowed: Bits, seed: int) -> Ints:
    """The winner of each bootstrap in which any record holds a drawn word."""
    state = seed
    for word in match.words:
        state = _draw(state ^ word, len(match.words))[0]
    votes = np.empty(BOOTSTRAPS, dtype=np.int64)
    picks = np.empty(WORDS_DRAWN, dtype=np.int64)
    cast = 0
    for _ in range(BOOTSTRAPS):
        for pick in range(WORDS_DRAWN):
            state, picks[pick] = _draw(state, len(match.words))
        shared, tied = leaders(add_rows(match.rows, picks), allowed)
        if shared:
            state, winner = _draw(state, len(tied))
            votes[cast] = tied[winner]
            cast += 1
    return votes[:cast]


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
