"""How alike each pair of sequences is."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import item_count, take_pairs
from dendrolab.core.identifiers import check_ids
from dendrolab.core.kinship import Kinship
from dendrolab.core.sequences import Sequences


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Condensed bit scores, or a hit table's own scores; 0 stands for no hit.

    A hit table may give neither `self_scores` nor `lengths`. `sequences` comes with exact
    scores only, which unlike BLAST's are not yet adjusted for composition. `kinship` is kept
    once measured; it rests on the whole set, so a part of the set has none.
    """

    ids: tuple[str, ...]
    values: Floats
    self_scores: Floats | None = None
    lengths: Ints | None = None
    notes: tuple[str, ...] = ()
    sequences: Sequences | None = None
    kinship: Kinship | None = None

    def __post_init__(self) -> None:
        check_ids(self.ids, item_count(self.values))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def own(self) -> Floats:
        """Each item's score with itself; the best of any pair stands in for a missing one."""
        best = float(self.values.max(initial=0)) or 1.0
        if self.self_scores is None:
            return np.full(len(self), best)
        return np.where(self.self_scores > 0, self.self_scores, best).astype(np.float64)

    def take(self, chosen: Iterable[int]) -> Self:
        order = list(chosen)
        return replace(
            self,
            ids=tuple(self.ids[item] for item in order),
            values=take_pairs(self.values, order),
            self_scores=None if self.self_scores is None else self.self_scores[order],
            lengths=None if self.lengths is None else self.lengths[order],
            sequences=None if self.sequences is None else self.sequences.take(order),
            kinship=None,
        )
