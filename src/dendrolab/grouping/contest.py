"""Rank a sweep's methods by a label-free score."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.results import Method
from dendrolab.validate.agreement import adjusted_rand

# The repeats take turns among so many methods, if they score within this share of the best.
_RIVALS, _CLOSE = 3, 0.05
_TIED_DIGITS = 6
_AT_EQUAL_SCORES = ("average", "ward.D2", "evidence", "profile", "euclidean")


def with_votes(
    merits: Mapping[Method, float], partitions: Mapping[Method, Ints]
) -> dict[Method, float]:
    """Each merit, times the method's mean adjusted Rand index with those close to the best."""
    jury = [partitions[method] for method in _close_to_best(merits)]
    return {
        method: merit * float(np.mean([adjusted_rand(partitions[method], vote) for vote in jury]))
        for method, merit in merits.items()
    }


class Contest(NamedTuple):
    """How well each tree finds the families of sequences, and how well it divides them.

    `is_broader` if the divisions are best sought with more neighbours.
    """

    families: dict[Method, float]
    groups: dict[Method, float]
    is_broader: bool = False


def leaders(scores: Mapping[Method, float]) -> list[Method]:
    """The winner, then its closest rivals."""
    return _close_to_best(scores)[:_RIVALS]


def _close_to_best(scores: Mapping[Method, float]) -> list[Method]:
    """Best first. Equal scores go to the more usual method."""

    def rank(method: Method) -> tuple[float, int]:
        usual = len({method.metric, method.linkage}.intersection(_AT_EQUAL_SCORES))
        return -round(scores[method], _TIED_DIGITS), -usual

    ranked = sorted(scores, key=rank)
    least = scores[ranked[0]] - _CLOSE * abs(scores[ranked[0]])
    # agnes differs from hclust only in ties, so it is no second opinion.
    different: dict[Method, Method] = {}
    for method in ranked:
        if scores[method] >= least:
            different.setdefault(method.up_to_ties, method)
    return list(different.values())
