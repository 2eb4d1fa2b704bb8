"""Give clusters their numbers, support and representatives."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.core.results import Grouping
from dendrolab.grouping.trees import members_of


def make_grouping(
    ids: tuple[str, ...], clusters: Ints, support: Floats, spreads: Floats, *, min_size: int
) -> Grouping:
    """Number the clusters of at least `min_size` from 1 by falling size; unassign the others.

    A cluster's support is the mean of its items', and its representative has the least of
    `spreads`. Unassigned items have no support.
    """
    kept = [
        members
        for members in members_of(clusters)
        if len(members) >= min_size and clusters[members[0]] != UNASSIGNED
    ]
    kept.sort(key=lambda members: (-len(members), members[0]))
    numbers = np.full(len(ids), UNASSIGNED)
    cluster_support, representatives = {}, {}
    for number, members in enumerate(kept, 1):
        numbers[members] = number
        cluster_support[number] = float(support[members].mean())
        representatives[number] = ids[members[spreads[members].argmin()]]
    item_support = np.where(numbers == UNASSIGNED, 0.0, support)
    return Grouping(Partition(ids, numbers), item_support, cluster_support, representatives)
