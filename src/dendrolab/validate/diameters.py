"""How wide clusters are."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_index
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.parallel import kernel


def diameters(d: Dissimilarity, clusters: Ints) -> Floats:
    """The greatest distance within each cluster, in the order of their numbers."""
    order = np.argsort(clusters, kind="stable")
    return _diameters(d.values, order, np.unique(clusters, return_counts=True)[1])


@kernel
def _diameters(values: Floats, order: Ints, sizes: Ints) -> Floats:
    widest = np.zeros(len(sizes))
    start = 0
    for cluster, size in enumerate(sizes):
        members, diameter = order[start : start + size], 0.0
        for place in range(size):
            row = pair_index(len(order), members[place], 0)
            for other in members[place + 1 :]:
                diameter = max(diameter, values[row + other])
        widest[cluster] = diameter
        start += size
    return widest
