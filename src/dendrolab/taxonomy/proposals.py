"""The lineage that a query's hits point to, and what speaks for and against it at each rank."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrolab.align.shortlist import MATCH
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bitcounts import Bits
from dendrolab.taxonomy.calls import NO_RECORD
from dendrolab.taxonomy.hits import DIFFERENCE_COST, ReferenceHits, find_hits
from dendrolab.taxonomy.index import (
    WORD_COUNT,
    WORD_LENGTH,
    Packed,
    distinct_words,
    reverse_complement,
    sequence_at,
)
from dendrolab.taxonomy.indexed import Indexed

SHORTLIST = 32
"""As many hits as `_Words.holders` has bits."""

_WORDS_PER_DIFFERENCE = 6  # Fewer than a word's length, as differences cluster.
_ANCHOR_WORDS = 8  # So many in a row are not shared by chance.
_END_WORDS = 35  # Reads go wrong mostly at their ends.
_HIT_BITS = np.uint32(1) << np.arange(SHORTLIST, dtype=np.uint32)


class Proposals(NamedTuple):
    """Each query's proposed record and strand, and `features[query, rank, feature]`.

    `remoteness` is the record's shortfall from a perfect score, in all and for each base.
    """

    records: Ints
    strands: Ints
    features: Floats
    remoteness: Floats


class _Words(NamedTuple):
    """The distinct words of each query, of which there are `counts[query]`.

    `holders[query, word]` has a bit for each hit that holds the word, and `shared[query, hit]`
    counts the words that a hit holds.
    """

    holders: NDArray[np.uint32]
    counts: Ints
    shared: Ints


def propose(queries: Packed, indexed: Indexed, allowed: Bits | None = None) -> Proposals:
    """Only hits are consulted, so a record that is not `allowed` leaves no trace."""
    hits = find_hits(queries, indexed, size=SHORTLIST, allowed=allowed)
    words = _compare_words(queries, indexed.records, hits)
    found = hits.records != NO_RECORD
    # Two estimates of how many more differences each hit has than the best one.
    by_score = (hits.scores[:, :1] - hits.scores) / DIFFERENCE_COST
    by_words = (words.shared.max(axis=1, keepdims=True) - words.shared) / _WORDS_PER_DIFFERENCE
    taxa = indexed.taxa[hits.records].transpose(2, 0, 1)
    # Indexed by rank, query, hit and hit: whether the two hits are of one taxon.
    alike = (taxa[..., None] == taxa[..., None, :]) & found[:, None, :]
    weights = _weights((by_score + by_words) / 2, hits, found)
    support = (alike * weights[:, None, :]).sum(axis=3)
    # The hit whose lineage has most support over all ranks; its own weight breaks a tie.
    chosen = np.arange(len(found)), (support.sum(axis=0) + weights / 1000).argmax(axis=1)

    remoteness = _remoteness(hits.records[chosen], hits.scores[chosen], queries, indexed.records)
    overall = [hits.differences[chosen], hits.spans[chosen], remoteness[:, 0], by_score[:, -1]]
    parts, closeness = _parts(words), found / np.arange(1, SHORTLIST + 1)
    features = []
    for rank, pairs in enumerate(alike):
        own = pairs[chosen]
        rivals = found & ~own
        columns = [
            *np.log1p([*overall, own.sum(axis=1), *_telling_words(words, own, parts)]),
            support[rank][chosen],
            _margin(by_score, own, rivals),
            _margin(by_words, own, rivals),
            np.log((hits.differences / hits.spans).min(axis=1, where=rivals, initial=0.2) + 0.003),
            # Where many taxa have one record or no name, many more have not been sampled.
            (closeness * (pairs.sum(axis=2) == 1)).sum(axis=1),
            (closeness * ~indexed.named[hits.records, rank]).sum(axis=1),
        ]
        features.append(np.column_stack(columns))
    return Proposals(hits.records[chosen], hits.strands, np.stack(features, axis=1), remoteness)


def _weights(behind: Floats, hits: ReferenceHits, found: Mask) -> Floats:
    """Each hit's share of the vote. The further the best hit is, the less a small lead counts."""
    weights = np.exp(
        -(behind - behind.min(axis=1, keepdims=True)) / (0.5 + hits.differences[:, :1] / 10)
    )
    weights *= found
    shares: Floats = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return shares


def _margin(behind: Floats, own: Mask, rivals: Mask) -> Floats:
    """The taxon's lead over the next one or, if no other was hit, over the last hit."""
    last = behind.max(axis=1, where=own | rivals, initial=0, keepdims=True)
    lead = np.where(rivals, behind, last).min(axis=1) - np.where(own, behind, last).min(axis=1)
    margin: Floats = np.arcsinh(lead)
    return margin


def _remoteness(chosen: Ints, scores: Ints, queries: Packed, records: Packed) -> Floats:
    lengths = records.offsets[chosen + 1] - records.offsets[chosen]
    overlap = np.maximum(np.minimum(np.diff(queries.offsets), lengths), 1)
    shortfall = (MATCH * overlap - scores) / DIFFERENCE_COST
    return np.column_stack([shortfall, shortfall / overlap])


def _parts(words: _Words) -> tuple[Mask, Mask]:
    """The query's words without any flanks that no hit reaches, and also without its ends."""
    runs = words.holders.copy()
    for step in range(1, _ANCHOR_WORDS):
        runs[:, :-step] &= words.holders[:, step:]
    position, counts, anchored = np.arange(runs.shape[1]), words.counts[:, None], runs != 0
    first = anchored.argmax(axis=1, keepdims=True)
    end = (anchored * position).max(axis=1, keepdims=True) + _ANCHOR_WORDS
    reached = (position >= first) & (position < end)
    ends = np.minimum(_END_WORDS, counts // 5)
    return reached, reached & (position >= ends) & (position < counts - ends)


def _telling_words(words: _Words, own: Mask, parts: tuple[Mask, Mask]) -> list[Floats]:
    """How many differences favour the taxon, favour its rivals, or are shared with no hit.

    Sequencing errors are of the last kind, so the others are little harmed by them.
    """
    members = (own * _HIT_BITS).sum(axis=1, dtype=np.uint32, keepdims=True)
    inside, outside = words.holders & members != 0, words.holders & ~members != 0
    kinds = inside & ~outside, outside & ~inside, words.holders == 0
    return [np.count_nonzero(kind & part, axis=1) / WORD_LENGTH for part in parts for kind in kinds]


@kernel
def _compare_words(queries: Packed, records: Packed, hits: ReferenceHits) -> _Words:
    longest = 1
    for query in range(len(hits.strands)):
        longest = max(longest, len(sequence_at(queries, query)))
    holders = np.zeros((len(hits.strands), longest), dtype=np.uint32)
    counts = np.zeros(len(hits.strands), dtype=np.int64)
    shared = np.zeros(hits.records.shape, dtype=np.int64)
    for query, strand in enumerate(hits.strands):
        codes = sequence_at(queries, query)
        words = distinct_words(reverse_complement(codes) if strand < 0 else codes)
        counts[query] = len(words)
        place = np.zeros(WORD_COUNT, dtype=np.uint16)
        for position, word in enumerate(words):
            place[word] = position + 1
        for hit, record in enumerate(hits.records[query]):
            if record != NO_RECORD:
                for word in distinct_words(sequence_at(records, record)):
                    if place[word]:
                        holders[query, place[word] - 1] |= 1 << hit
                        shared[query, hit] += 1
    return _Words(holders, counts, shared)
