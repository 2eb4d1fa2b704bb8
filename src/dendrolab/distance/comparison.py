"""What the sequence metrics share: their options, and filling a condensed matrix on threads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import pair_count
from dendrolab.parallel import Progress, parallel_map

Measured = tuple[Floats, tuple[str, ...]]
"""Condensed distances, and notes on them."""


@dataclass(frozen=True)
class Comparison:
    mismatch: float = 1
    gap: float = 2
    kmer: int | None = None
    threads: int | None = None
    progress: Progress | None = None

    def by_rows(self, count: int, rows: Callable[[range], Iterable[Floats]]) -> Floats:
        """A condensed matrix from `rows`, which gives each item's distances to all later items."""
        values = np.empty(pair_count(count))
        step = min(1 + count // 16, 64)

        def fill(first: int) -> None:
            start = len(values) - pair_count(count - first)
            for row in rows(range(first, min(first + step, count - 1))):
                values[start : start + len(row)] = row
                start += len(row)

        parallel_map(fill, range(0, count - 1, step), threads=self.threads, progress=self.progress)
        return values
