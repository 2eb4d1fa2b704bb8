"""Items divided into clusters."""

from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.identifiers import check_ids

UNASSIGNED = 0


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """A positive cluster number for each item, or `UNASSIGNED` for one in no cluster.

    Numbers need not be consecutive: a rerun keeps those of the clusters that persist. Checking the
    names takes linear time.

    Parameters
    ----------
    ids
        A different name for each item.
    clusters
        Each item's number.

    Examples
    --------
    >>> partition = Partition(["a", "b", "c", "d"], [1, 1, 5, 0])
    >>> partition.k, partition.numbers, partition.unassigned
    (2, [1, 5], 1)
    """

    ids: tuple[str, ...]
    clusters: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", tuple(map(str, self.ids)))
        object.__setattr__(self, "clusters", np.asarray(self.clusters))
        check_ids(self.ids, len(self.clusters))

    @property
    def numbers(self) -> list[int]:
        return [int(number) for number in np.unique(self.clusters) if number != UNASSIGNED]

    @property
    def k(self) -> int:
        return len(self.numbers)

    @property
    def unassigned(self) -> int:
        return int((self.clusters == UNASSIGNED).sum())
