"""What a way of grouping proposes, before its support is measured."""

from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.results import LEVELS, Method
from dendrolab.grouping.support import Hierarchy, Regroup


@dataclass(frozen=True, eq=False, repr=False)
class Proposal:
    """`found` has one partition for each of `LEVELS`, of which `headline` is an index.

    Its leaves are `items`; any other item is unrelated. `regroup` repeats the work on some of the
    leaves. With no items, the tree covers everything and all is unassigned.
    """

    method: Method
    reason: str
    has_groups: bool
    items: Ints
    found: Hierarchy
    headline: int
    regroup: Regroup


def undivided(items: int) -> Ints:
    """Every item in one cluster, at every level."""
    return np.ones((len(LEVELS), items), dtype=np.int64)
