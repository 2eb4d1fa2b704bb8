"""Whether a query belongs to a broad taxon, or is only nearer to it than to the others.

A reference seldom holds every phylum, and its own records give no hint of those that it lacks. So
a query must be clearly closer to a phylum than the members of other phyla are.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from dendrolab.align.shortlist import MATCH
from dendrolab.core.arrays import Floats
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bands import Comparison
from dendrolab.taxonomy.index import WORD_LENGTH
from dendrolab.taxonomy.indexed import Indexed
from dendrolab.taxonomy.reference import BROAD_RANKS

CLOSE = 1.0
"""The kinship of a query that has a close relative in the taxon."""

_CLOSE_ALONE = 0.6
_NEARLY_IDENTICAL = 0.9  # Of a perfect score: about 97% identity.
_WITNESSES = 8  # A few records that are filed under the wrong phylum must not settle it.
_OUTSIDER_QUANTILE, _SAFETY = 0.97, 1.25
_LEAST_OF_ALL = 0.04  # The phylum that a reference lacks may be nearer than any two that it has.


@kernel
def kinship(comparison: Comparison, own: int, size: int, usual: float, rival: float) -> float:
    """How close the eighth closest of the taxon's `size` records is, up to `CLOSE`.

    `own` has a bit for each hit of the taxon. The query shares `usual` words with an average
    record of the taxon above, and `rival` with the best of another taxon. Closeness is the
    geometric mean of two shares: of a perfect score, and of the words that are not so common.
    """
    common_words = (usual + rival) / 2
    closeness = np.zeros(len(comparison.scores))
    for hit, overlap in enumerate(comparison.overlaps):
        if own >> hit & 1:
            by_score, shared = comparison.scores[hit] / (MATCH * overlap), comparison.shared[hit]
            telling = max(min(len(comparison.holders), overlap), shared) - common_words
            by_words = max(shared - common_words, 0) / (max(telling, 0) + WORD_LENGTH)
            closeness[hit] = sqrt(by_score * by_words)
            if closeness[hit] > _CLOSE_ALONE or by_score > _NEARLY_IDENTICAL:
                return CLOSE
    for _ in range(min(_WITNESSES, size) - 1):
        closeness[closeness.argmax()] = 0
    return float(closeness.max() - _from_conservation(usual / len(comparison.holders)))


@kernel
def _from_conservation(usual_share: float) -> float:
    """The closeness that a query's conserved part gives it to any phylum, as seen in ITS and 16S.

    It rises steeply at first, as the edge of a conserved region is shared by few records.
    """
    return max(min(7 * (usual_share - 0.004), 0.125 + usual_share / 5), 0)


def guarded_ranks(indexed: Indexed) -> list[int]:
    """The broad ranks with taxa to choose between, and the first such rank unless it is species."""
    ranks: Sequence[str] = indexed.reference.ranks
    branching = [
        rank
        for rank in range(len(ranks))
        if len(np.unique(indexed.taxa[indexed.named[:, rank], rank])) > 1
    ]
    return [
        rank
        for rank in branching
        if ranks[rank] in BROAD_RANKS or (rank == branching[0] and rank < indexed.species_rank)
    ]


def least_kinship(of_outsiders: Floats) -> float:
    """What a query must exceed, given the kinship of records whose own taxon was hidden."""
    # Those with a close relative are misfiled, or their relative is.
    distant = np.append(of_outsiders[of_outsiders < CLOSE], 0)
    return max(_SAFETY * float(np.quantile(distant, _OUTSIDER_QUANTILE)), _LEAST_OF_ALL)
