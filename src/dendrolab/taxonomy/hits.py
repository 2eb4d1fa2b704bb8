"""Each query's best alignments to the reference."""

from math import log
from typing import NamedTuple

import numpy as np

from dendrolab.align.shortlist import DIFFERENCE_COST, MATCH, align_shortlist
from dendrolab.core.arrays import Floats, Ints
from dendrolab.taxonomy.calls import NO_RECORD
from dendrolab.taxonomy.index import Packed, match_query, sequence_at, shortlist
from dendrolab.taxonomy.indexed import Indexed

# BLAST's Karlin-Altschul parameters for megablast's scoring, whose scores are half of ours.
_LAMBDA, _K = 1.28 / 2, 0.46


class ReferenceHits(NamedTuple):
    """A row per query, best first, filled up with `NO_RECORD` and zeros."""

    records: Ints
    scores: Ints
    differences: Ints
    strands: Ints

    @property
    def bits(self) -> Floats:
        return (_LAMBDA * self.scores - log(_K)) / log(2)

    @property
    def spans(self) -> Floats:
        """The mean length of the two aligned parts."""
        return np.maximum((self.scores + DIFFERENCE_COST * self.differences) / MATCH, 1)


def no_hits(queries: int, size: int) -> ReferenceHits:
    scores = np.zeros((queries, size), dtype=np.int64)
    return ReferenceHits(
        scores + NO_RECORD, scores, scores.copy(), np.zeros(queries, dtype=np.int64)
    )


def find_hits(queries: Packed, indexed: Indexed, *, size: int) -> ReferenceHits:
    """Align each query to the `size` records that share most words with it."""
    hits, everyone = no_hits(len(queries.offsets) - 1, size), indexed.words.all_records
    for query in range(len(hits.strands)):
        match, strand = match_query(indexed.words, sequence_at(queries, query), everyone, 1)
        if strand:
            chosen = shortlist(match, everyone, size)
            scores, differences = align_shortlist(match.codes, *indexed.records, chosen)
            order, filled = np.argsort(-scores, kind="stable"), (query, slice(len(chosen)))
            hits.records[filled] = chosen[order]
            hits.scores[filled] = scores[order]
            hits.differences[filled] = differences[order]
            hits.strands[query] = strand
    return hits
