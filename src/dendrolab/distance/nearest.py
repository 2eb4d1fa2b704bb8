"""Each item's nearest neighbours."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.parallel import kernel


def nearest_neighbours(d: Dissimilarity, most: int) -> tuple[Ints, Floats]:
    """A row per item of its neighbours and of their distances, the nearest first."""
    return _nearest(d.values, len(d), min(most, len(d) - 1))


@kernel
def _nearest(values: Floats, items: int, most: int) -> tuple[Ints, Floats]:
    found, distances = np.zeros((items, most), dtype=np.int64), np.full((items, most), np.inf)
    farthest = np.full(items, np.inf)
    position = 0
    for first in range(items):
        for second in range(first + 1, items):
            value = values[position]
            position += 1
            for item, other in ((first, second), (second, first)):
                if value < farthest[item]:
                    place = most - 1
                    while place and distances[item, place - 1] > value:
                        found[item, place] = found[item, place - 1]
                        distances[item, place] = distances[item, place - 1]
                        place -= 1
                    found[item, place], distances[item, place] = other, value
                    farthest[item] = distances[item, -1]
    return found, distances
