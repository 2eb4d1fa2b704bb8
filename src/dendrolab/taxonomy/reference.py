"""Sequences whose taxonomy is known."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from dendrolab.core.arrays import Ints, Mask

Lineage = tuple[str, ...]
"""A name for each rank, from the top; empty where the record has no taxon of that rank."""

BROAD_RANKS = ("domain", "kingdom", "supergroup", "division", "phylum")


@dataclass(frozen=True, eq=False, repr=False)
class Reference:
    """Records in the order of their file, each with a lineage as long as `ranks`.

    A taxon is a whole path from the top, so one name under two parents is two taxa.
    """

    ranks: tuple[str, ...]
    lineages: tuple[Lineage, ...]
    residues: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.lineages)

    def take(self, chosen: Iterable[int]) -> Self:
        order = list(chosen)
        return type(self)(
            self.ranks,
            tuple(self.lineages[record] for record in order),
            tuple(self.residues[record] for record in order),
        )

    def sorted(self) -> Self:
        """Each taxon's records side by side, in an order that the file's order does not change."""
        keys = list(zip(self.lineages, self.residues, strict=True))
        return self.take(sorted(range(len(self)), key=keys.__getitem__))

    def taxa(self) -> Ints:
        """For each record and rank, a number shared by the records whose paths agree so far."""
        columns = []
        parents = [0] * len(self)
        for names in zip(*self.lineages, strict=True):
            numbers: dict[tuple[int, str], int] = {}
            paths = zip(parents, names, strict=True)
            parents = [numbers.setdefault(path, len(numbers)) for path in paths]
            columns.append(parents)
        return np.ascontiguousarray(np.array(columns, dtype=np.int32).T)

    def named(self) -> Mask:
        """For each record and rank, whether the record has a taxon there."""
        return np.array(self.lineages, dtype=object).astype(bool)
