"""A table of measurements."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.identifiers import check_ids
from dendrolab.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """One row per item and one column per feature; NaN marks a missing value."""

    ids: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_ids(self.ids, len(self.values))

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Iterable[int]) -> Self:
        order = list(chosen)
        return replace(self, ids=tuple(self.ids[item] for item in order), values=self.values[order])

    def refuse(self, bad: Mask, cause: str) -> None:
        """Raise an error that names the first bad value, if there is one."""
        if bad.any():
            row, column = np.unravel_index(bad.argmax(), bad.shape)
            raise InputError(f"the value of {self.columns[column]!r} for {self.ids[row]!r} {cause}")
