"""The lineage that a query's hits point to, and what speaks for and against it at each rank."""

from typing import NamedTuple

import numpy as np

from dendrolab.align.shortlist import DIFFERENCE_COST, MATCH
from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bands import MOST_RECORDS, Comparison, compare
from dendrolab.taxonomy.bitcounts import Bits, bit_count, keep_leaders, mean_count, without
from dendrolab.taxonomy.calls import NO_RECORD
from dendrolab.taxonomy.features import (
    FEATURES,
    Standing,
    anchored_words,
    describe_hit,
    describe_taxon,
    standing_of,
    votes_of,
)
from dendrolab.taxonomy.index import (
    WORD_LENGTH,
    Match,
    Packed,
    WordIndex,
    match_query,
    sequence_at,
    shortlist,
)
from dendrolab.taxonomy.indexed import Indexed, Taxa
from dendrolab.taxonomy.kinship import kinship

_WORDS_SEARCHED = 200  # Overlapping words say much the same, so a long query gives only some.


class Proposals(NamedTuple):
    """Each query's proposed record and strand, and `features[query, rank, feature]`.

    `remoteness` is the record's shortfall from a perfect score, in all and for each base. By rank,
    `kinship` is that of the module so named, and `share_of_tie` is the proposed taxon's share of
    the named records that match the query best and equally well.
    """

    records: Ints
    strands: Ints
    features: Floats
    remoteness: Floats
    kinship: Floats
    share_of_tie: Floats


def propose(queries: Packed, indexed: Indexed, hidden: Ints | None = None) -> Proposals:
    """The records from `hidden[query, 0]` up to `hidden[query, 1]` leave no trace in a query's."""
    count, ranks = len(queries.offsets) - 1, len(indexed.reference.ranks)
    proposals = Proposals(
        np.full(count, NO_RECORD, dtype=np.int64),
        np.zeros(count, dtype=np.int64),
        np.zeros((count, ranks, FEATURES)),
        np.zeros((count, 2)),
        np.zeros((count, ranks)),
        np.ones((count, ranks)),
    )
    hidden = np.zeros((count, 2), dtype=np.int64) if hidden is None else hidden
    _search(queries, hidden, indexed.words, indexed.records, indexed.by_rank, proposals)
    return proposals


class _Search(NamedTuple):
    """One query against the `allowed` records, of which the `hits` were compared with it."""

    match: Match
    allowed: Bits
    hidden: Ints
    hits: Ints
    comparison: Comparison


@kernel
def _search(
    queries: Packed, hidden: Ints, index: WordIndex, records: Packed, taxa: Taxa, out: Proposals
) -> None:
    for query in range(len(hidden)):
        codes = sequence_at(queries, query)
        allowed = without(index.all_records, hidden[query, 0], hidden[query, 1])
        step = min(max(len(codes) // _WORDS_SEARCHED, 1), WORD_LENGTH)
        match, strand = match_query(index, codes, allowed, step)
        if strand and match.best:
            hits = shortlist(match, allowed, MOST_RECORDS)
            comparison = compare(match.codes, records, hits)
            out.strands[query] = strand
            _weigh(_Search(match, allowed, hidden[query], hits, comparison), taxa, out, query)


@kernel
def _weigh(search: _Search, taxa: Taxa, out: Proposals, query: int) -> None:
    match, allowed, hidden, hits, comparison = search
    standing = standing_of(comparison)
    alike = _hits_of_one_taxon(hits, taxa.numbers)
    chosen = _best_supported(alike, standing)
    record = out.records[query] = hits[chosen]
    overlap = comparison.overlaps[chosen]
    shortfall = (MATCH * overlap - comparison.scores[chosen]) / DIFFERENCE_COST
    out.remoteness[query, 0], out.remoteness[query, 1] = shortfall, shortfall / overlap
    anchored = anchored_words(comparison.holders)
    to_all_words = len(comparison.holders) / len(match.words)
    usual_words = to_all_words * mean_count(match.planes, allowed)
    usual_in_parent = usual_words
    for rank in range(len(alike)):
        numbers, named = taxa.numbers[rank], taxa.named[rank]
        first = np.searchsorted(numbers, numbers[record])
        end = np.searchsorted(numbers, numbers[record], side="right")
        size = end - first - max(min(end, hidden[1]) - max(first, hidden[0]), 0)
        rivals = without(named, first, end)
        for at in range(len(rivals)):
            rivals[at] &= allowed[at]
        rival_words = max(to_all_words * keep_leaders(match.planes, rivals), usual_words)
        own, unnamed = alike[rank, chosen], _unnamed_hits(hits, named)
        features = out.features[query, rank]
        lead = to_all_words * match.best - rival_words
        filled = describe_hit(features, comparison, standing, chosen, shortfall, lead, size)
        describe_taxon(features[filled:], comparison, standing, anchored, alike[rank], own, unnamed)
        out.kinship[query, rank] = kinship(comparison, own, size, usual_in_parent, rival_words)
        members = allowed ^ without(allowed, first, end)
        usual_in_parent = to_all_words * mean_count(match.planes, members)
        if standing.tied & own and standing.tied & ~own & ~unnamed:
            out.share_of_tie[query, rank] = _share(standing.tied & ~unnamed, own)


@kernel
def _hits_of_one_taxon(hits: Ints, numbers: Ints) -> Ints:
    """For each rank and hit, a bit for each hit of the same taxon."""
    alike = np.zeros((len(numbers), len(hits)), dtype=np.int64)
    taxon = np.empty(len(hits), dtype=np.int64)
    for rank in range(len(numbers)):
        for hit, record in enumerate(hits):
            taxon[hit] = numbers[rank, record]
        for hit in range(len(hits)):
            same = 0
            for other in range(len(hits)):
                same |= (taxon[hit] == taxon[other]) << other
            alike[rank, hit] = same
    return alike


@kernel
def _best_supported(alike: Ints, standing: Standing) -> int:
    """The hit whose lineage has most votes over all ranks; its own vote breaks a tie."""
    chosen, most = 0, 0.0
    for hit in range(alike.shape[1]):
        support = standing.votes[hit] / 1000
        for rank in range(len(alike)):
            support += votes_of(standing, alike[rank, hit])
        if support > most:
            chosen, most = hit, support
    return chosen


@kernel
def _unnamed_hits(hits: Ints, named: Bits) -> int:
    unnamed = 0
    for hit, record in enumerate(hits):
        unnamed |= (named[record >> 6] >> np.uint64(record & 63) & np.uint64(1) == 0) << hit
    return unnamed


@kernel
def _share(hits: int, own: int) -> float:
    return bit_count(np.uint64(hits & own)) / bit_count(np.uint64(hits))
