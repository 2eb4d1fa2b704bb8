"""Which of the existing groups a new item belongs to, judged by its nearest members."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.partition import UNASSIGNED

_VOTERS = 10


class Nearest(NamedTuple):
    """Known items and their distances from a new one, the nearest first. A stranger has none."""

    items: Ints
    distances: Floats


def place(nearest: Nearest, levels: Sequence[Ints], members: int) -> list[int]:
    """A cluster in each of the nested `levels`, from coarse to fine, each within the one before.

    The cluster whose nearest `members` are nearest on average wins. An item in no cluster stands
    alone, and if it wins, the new one is in none either.
    """
    chosen = []
    for clusters in levels:
        numbers = clusters[nearest.items]
        rivals = np.where(numbers == UNASSIGNED, -1 - np.arange(len(numbers)), numbers)
        means = {
            rival: nearest.distances[rivals == rival][:members].mean()
            for rival in dict.fromkeys(rivals.tolist())
        }
        winner = min(means, key=means.__getitem__, default=UNASSIGNED)
        chosen.append(max(winner, UNASSIGNED))
        nearest = Nearest(*(column[rivals == winner] for column in nearest))
    return chosen


def confidence(nearest: Nearest, clusters: Ints, support: Floats, number: int) -> float:
    """The share of the nearest items that are in the cluster, each counted by its own support.

    As many are asked as the cluster has members, and ten at most.
    """
    if number == UNASSIGNED:
        return 0.0
    voters = nearest.items[: min(_VOTERS, np.count_nonzero(clusters == number))]
    return float(np.mean((clusters[voters] == number) * np.nan_to_num(support[voters], nan=1)))
