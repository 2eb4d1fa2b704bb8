"""The numbers from which `calibrated` learns whether a proposed taxon is right.

A set of hits is a whole number with a bit for each.
"""

from math import asinh, exp, log, log1p
from typing import NamedTuple

import numpy as np

from dendrolab.align.shortlist import DIFFERENCE_COST, MATCH
from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel
from dendrolab.taxonomy.bands import ANCHOR_WORDS, Comparison
from dendrolab.taxonomy.bitcounts import bit_count
from dendrolab.taxonomy.index import WORD_LENGTH

FEATURES = 24

_WORDS_PER_DIFFERENCE = 6  # Fewer than a word's length, as differences cluster.
_END_WORDS = 35  # Reads go wrong mostly at their ends.


class Standing(NamedTuple):
    """How the hits compare with each other.

    `by_score` and `by_words` are two estimates of how many more differences each has than the
    best. `votes` sum to 1, `places` count from 1, and the `tied` are best and cannot be told apart.
    """

    by_score: Floats
    by_words: Floats
    votes: Floats
    places: Floats
    tied: int


@kernel
def standing_of(comparison: Comparison) -> Standing:
    scores, shared = comparison.scores, comparison.shared
    top = most = tied = 0
    for hit in range(len(scores)):
        top = hit if (scores[hit], shared[hit]) > (scores[top], shared[top]) else top
        most = max(most, shared[hit])
    by_score, by_words, votes, places = np.ones((4, len(scores)))
    least, total = np.inf, 0.0
    for hit in range(len(scores)):
        by_score[hit] = (scores[top] - scores[hit]) / DIFFERENCE_COST
        by_words[hit] = (most - shared[hit]) / _WORDS_PER_DIFFERENCE
        least = min(least, by_score[hit] + by_words[hit])
        tied |= (scores[hit] == scores[top] and shared[hit] == shared[top]) << hit
        ahead = 0
        for other in range(len(scores)):
            ahead += scores[other] + (other < hit) > scores[hit]
        places[hit] += ahead
    for hit in range(len(scores)):
        # The further the best hit is, the less a small lead counts.
        behind = by_score[hit] + by_words[hit] - least
        votes[hit] = exp(-behind / (1 + comparison.differences[top] / 5))
        total += votes[hit]
    for hit in range(len(scores)):
        votes[hit] /= total
    return Standing(by_score, by_words, votes, places, tied)


@kernel
def votes_of(standing: Standing, hits: int) -> float:
    total = 0.0
    for hit, votes in enumerate(standing.votes):
        total += votes * (hits >> hit & 1)
    return total


@kernel
def anchored_words(holders: Ints) -> tuple[int, int]:
    """Where the query's words start and end, without any flanks that no hit reaches."""
    first, end = len(holders), 0
    for start in range(len(holders) - ANCHOR_WORDS + 1):
        run = holders[start]
        for step in range(1, ANCHOR_WORDS):
            run &= holders[start + step]
        if run:
            first, end = min(first, start), start + ANCHOR_WORDS
    return (first, end) if end else (0, len(holders))


@kernel
def describe_hit(
    features: Floats,
    comparison: Comparison,
    standing: Standing,
    chosen: int,
    shortfall: float,
    lead: float,
    size: int,
) -> int:
    """Fill the first features and say how many. `lead` is in words, over all other taxa."""
    words_of_record = comparison.lengths[chosen] - WORD_LENGTH + 1
    values = (
        log1p(comparison.differences[chosen]),
        log1p(_span(comparison, chosen)),
        log1p(shortfall),
        log1p(standing.by_score.max()),
        log1p(abs(len(comparison.holders) - words_of_record)),
        asinh(lead / _WORDS_PER_DIFFERENCE),
        log1p(size),
    )
    for at, value in enumerate(values):
        features[at] = value
    return len(values)


@kernel
def describe_taxon(
    features: Floats,
    comparison: Comparison,
    standing: Standing,
    anchored: tuple[int, int],
    alike: Ints,
    own: int,
    unnamed: int,
) -> None:
    """`alike` has the hits of each hit's taxon, and `own` those of the proposed one."""
    nearest_rival, alone, nameless = 0.2, 0.0, 0.0
    for hit, place in enumerate(standing.places):
        if not own >> hit & 1:
            nearest_rival = min(nearest_rival, comparison.differences[hit] / _span(comparison, hit))
        # Where many taxa have one record or no name, many more have not been sampled.
        alone += (alike[hit] == 1 << hit) / place
        nameless += (unnamed >> hit & 1) / place
    holders, (first, end) = comparison.holders, anchored
    ends = min(_END_WORDS, len(holders) // 5)
    values = (
        log1p(bit_count(np.uint64(own))),
        votes_of(standing, own),
        votes_of(standing, unnamed),
        _margin(standing.by_score, own),
        _margin(standing.by_words, own),
        log(nearest_rival + 0.003),
        *_spread(standing.by_score, own),
        alone,
        nameless,
        _telling_words(holders[:ends], own)[2],
        *_telling_words(holders[first:end], own),
        *_telling_words(holders[max(first, ends) : min(end, len(holders) - ends)], own),
    )
    for at, value in enumerate(values):
        features[at] = value


@kernel
def _span(comparison: Comparison, hit: int) -> float:
    """The mean length of the two aligned parts."""
    points: float = comparison.scores[hit] + DIFFERENCE_COST * comparison.differences[hit]
    return max(points / MATCH, 1.0)


@kernel
def _margin(behind: Floats, own: int) -> float:
    """The taxon's lead over the next one or, if no other was hit, over the last hit."""
    best_own = best_rival = behind.max()
    for hit in range(len(behind)):
        if own >> hit & 1:
            best_own = min(best_own, behind[hit])
        else:
            best_rival = min(best_rival, behind[hit])
    return asinh(best_rival - best_own)


@kernel
def _spread(behind: Floats, own: int) -> tuple[float, float]:
    """How far behind the taxon's second hit and its last one are."""
    first = second = behind.max()
    last = 0.0
    for hit, value in enumerate(behind):
        if own >> hit & 1:
            first, second, last = (
                min(first, value),
                min(second, max(first, value)),
                max(last, value),
            )
    return log1p(second), log1p(last)


@kernel
def _telling_words(holders: Ints, own: int) -> tuple[float, float, float]:
    """How many differences favour the taxon, favour its rivals, or are shared with no hit.

    Sequencing errors are of the last kind, so the others are little harmed by them.
    """
    only_own = only_rivals = neither = 0
    for word in range(len(holders)):
        inside, outside = holders[word] & own != 0, holders[word] & ~own != 0
        only_own += inside > outside
        only_rivals += outside > inside
        neither += holders[word] == 0
    return (
        log1p(only_own / WORD_LENGTH),
        log1p(only_rivals / WORD_LENGTH),
        log1p(neither / WORD_LENGTH),
    )
