"""What a way of grouping proposes, before its support is measured."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.grouping.support import Hierarchy
from dendrolab.results import LEVELS, Method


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
    regroup: Callable[[Ints], Hierarchy]


def undivided(items: int) -> Ints:
    """Every item in one cluster, at every level."""
    return np.ones((len(LEVELS), items), dtype=np.int64)


def describe(method: Method) -> str:
    """A method's name as it reads in a sentence."""
    names = {"kmeans": "k-means", "kmedoids": "k-medoids", "diana": "divisive clustering"}
    linkage = "Ward's" if method.linkage == "ward.D2" else method.linkage
    how = names.get(method.algorithm, f"{linkage} linkage")
    return f"{how} on the {method.metric} dissimilarity"
