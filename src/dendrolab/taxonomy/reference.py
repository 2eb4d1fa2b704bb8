"""Sequences whose taxonomy is known."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from dendrolab.core.arrays import Ints, Mask

Lineage = tuple[str, ...]
"""A name for each rank, from the top; empty where the record has no taxon of that rank."""

_PLACEHOLDER = re.compile(
    r"(?:^|[\W_])(?:incertae[ _]sedis|unidentified|unclassified|unassigned|uncultured|unknown"
    r"|metagenome)(?:$|[\W_])|(?:^|[ _])spp?\.?$",
    re.IGNORECASE,
)


@lru_cache(maxsize=2**16)
def taxon_name(label: str) -> str:
    """The label, or nothing if it is a placeholder such as `Fusarium_sp`.

    `Tuber_sp_19` stays: it tells one undescribed species from the others.
    """
    return "" if _PLACEHOLDER.search(label) else label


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
