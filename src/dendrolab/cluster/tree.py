"""A dendrogram."""

from dataclasses import dataclass

from dendrolab.core.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    ids: tuple[str, ...]
    linkage_matrix: Floats
