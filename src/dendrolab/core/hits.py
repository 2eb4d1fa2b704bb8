"""The rows of an all-against-all search."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.condensed import pair_count, row_offsets
from dendrolab.core.identifiers import check_ids
from dendrolab.core.scores import Scores
from dendrolab.errors import name_some, unknown_choice

Way = Literal["max", "upp", "mean"]
Measure = Literal["bits", "score", "identity", "distance"]

_RULES = {
    "max": "the larger score",
    "upp": "the score with the earlier item as query",
    "mean": "the mean of the two scores",
}


@dataclass(frozen=True, eq=False, repr=False)
class Hits:
    """One entry per row: `queries` and `subjects` index `ids`, and `values` are the scores.

    A pair may have several rows, in one direction or both, or none. `lengths` is per item.
    `measure` is what a file says its values are, if it does.
    """

    ids: tuple[str, ...]
    queries: Ints
    subjects: Ints
    values: Floats
    lengths: Ints | None = None
    notes: tuple[str, ...] = ()
    measure: Measure | None = None

    def __post_init__(self) -> None:
        check_ids(self.ids, len(self.ids if self.lengths is None else self.lengths))

    @property
    def resembles_evalues(self) -> bool:
        """Whether many values are too small to be scores or distances."""
        return bool(np.mean((self.values > 0) & (self.values < 1e-6)) > 0.01)

    def scores(self, way: Way = "max") -> Scores:
        """One score per pair: each direction's best row, and the two directions joined by `way`.

        "max" takes the larger, "upp" the one whose query comes first in `ids`, and "mean" their
        mean. A pair with a hit in one direction keeps that score; a pair with none gets 0, and so
        does the self score of an item with no self hit.
        """
        if way not in _RULES:
            raise unknown_choice("way", way, get_args(Way))
        forward, backward = self.queries < self.subjects, self.queries > self.subjects
        values = self._best(forward | backward if way == "max" else forward)
        if way != "max":
            other = self._best(backward)
            np.copyto(values, other, where=values == 0)
            if way == "mean":
                np.copyto(other, values, where=other == 0)
                values += other
                values /= 2

        own = np.zeros(len(self.ids))
        itself = ~(forward | backward)
        np.maximum.at(own, self.queries[itself], self.values[itself])
        notes = (*self.notes, *self._notes(values, own, way))
        return Scores(self.ids, values, own if own.any() else None, self.lengths, notes)

    def by_query(self) -> Iterator[tuple[Ints, Floats]]:
        """The subjects and scores of each item's rows as a query."""
        order = np.argsort(self.queries, kind="stable")
        for rows in np.split(order, np.searchsorted(self.queries[order], range(1, len(self.ids)))):
            yield self.subjects[rows], self.values[rows]

    def _best(self, chosen: Mask) -> Floats:
        first, second = self.queries[chosen], self.subjects[chosen]
        positions = row_offsets(len(self.ids))[np.minimum(first, second)]
        positions += np.maximum(first, second)
        best = np.zeros(pair_count(len(self.ids)))
        np.maximum.at(best, positions, self.values[chosen])
        return best

    def _notes(self, values: Floats, own: Floats, way: Way) -> list[str]:
        notes = [f"Pairs with hits in both directions take {_RULES[way]} (way {way})."]
        if missing := values.size - np.count_nonzero(values):
            notes.append(
                f"{missing:,} of {values.size:,} pairs have no hit and count as unrelated."
            )
        if own.any() and not own.all():
            names = name_some(self.ids[item] for item in np.flatnonzero(own == 0))
            notes.append(f"No self hit was reported for {names}.")
        return notes
