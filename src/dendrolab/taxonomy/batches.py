"""Spreading queries over threads."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dendrolab.parallel import Item, parallel_map

BATCH = 128


def map_batches(
    function: Callable[[Sequence[Item]], Sequence[NDArray[Any]]],
    items: Sequence[Item],
    *,
    threads: int | None,
) -> list[NDArray[Any]]:
    """Apply a function that returns some arrays with a row per item, and join each array."""
    batches = [items[start : start + BATCH] for start in range(0, len(items), BATCH)]
    # One thread means the caller's own, whose CPU time the cross-validation measures.
    parts = (
        map(function, batches) if threads == 1 else parallel_map(function, batches, threads=threads)
    )
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
