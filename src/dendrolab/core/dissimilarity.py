"""How far apart each pair of items is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import item_count, take_pairs
from dendrolab.core.identifiers import check_ids, numbered_ids
from dendrolab.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Dissimilarity:
    """Condensed, finite, non-negative values (float32 or float64) for two or more items.

    Checking them reads each once. Lists and integer arrays are converted, and others not copied.

    Parameters
    ----------
    ids
        A different name for each item.
    values
        A value per pair, in SciPy's order: ab, ac, ..., bc, ...
    notes
        Remarks for the reader of a report.

    Examples
    --------
    >>> Dissimilarity(["a", "b", "c"], [1, 2, 3]).take([2, 1]).values.tolist()
    [3.0]
    """

    ids: tuple[str, ...]
    values: Floats
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        is_single = getattr(self.values, "dtype", None) == np.float32
        values = np.ascontiguousarray(self.values, dtype=np.float32 if is_single else np.float64)
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "ids", tuple(map(str, self.ids)))
        check_ids(self.ids, item_count(self.values))
        if not self.values.size:
            raise InputError("at least two items are needed")
        # NaN fails both comparisons, and neither makes a temporary array.
        if not (self.values.min() >= 0 and self.values.max() < np.inf):
            raise InputError("dissimilarities must be finite and not negative")

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Iterable[int]) -> Self:
        order = list(chosen)
        ids = tuple(self.ids[item] for item in order)
        return replace(self, ids=ids, values=take_pairs(self.values, order))


def as_dissimilarity(source: Dissimilarity | ArrayLike) -> Dissimilarity:
    if isinstance(source, Dissimilarity):
        return source
    values = np.ascontiguousarray(source, dtype=np.float64)
    return Dissimilarity(numbered_ids(item_count(values)), values)
