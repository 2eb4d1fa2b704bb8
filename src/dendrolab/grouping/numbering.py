"""Give clusters their numbers, support and representatives."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.core.results import Grouping
from dendrolab.core.tree import Tree
from dendrolab.grouping.trees import members_of


def share_support(
    tree: Tree, partitions: Ints, headline: int, items: Floats, nodes: Floats
) -> None:
    """Give a group one support, at every level that has it and on its branch; in place.

    The headline's support counts first, then the coarser level's. Each group must be a clade.
    """
    order, joins = tree.layout()
    settled: dict[int, int] = {}
    for level in (headline, *range(len(partitions))):
        for places in members_of(partitions[level, order]):
            members = order[places]
            if len(members) > 1 and partitions[level, members[0]] != UNASSIGNED:
                merge = int(joins[places[:-1]].max())
                items[level, members] = items[settled.setdefault(merge, level), members]
                nodes[merge] = items[level, members].mean()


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
