"""k-medoids by eager swaps: FasterPAM (Schubert and Rousseeuw, 2021)."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import read_row
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.parallel import kernel

# A swap must gain more than rounding could, or tied medoids would trade places for ever.
_LEAST_GAIN = 1e-12


def kmedoids(d: Dissimilarity, k: int, *, seed: int, restarts: int, max_iterations: int) -> Ints:
    """Each item's cluster, from 0, around `k` items that no single swap can improve on.

    The best of `restarts` random starts is kept. An iteration tries every item once.
    """
    if k == 1:
        return np.zeros(len(d), dtype=np.int64)
    rng = np.random.default_rng(seed)
    starts = (rng.choice(len(d), k, replace=False) for _ in range(restarts))
    results = (_improve(d.values, len(d), medoids, max_iterations) for medoids in starts)
    return min(results, key=lambda result: result[0])[1]


@kernel
def _improve(values: Floats, items: int, medoids: Ints, max_iterations: int) -> tuple[float, Ints]:
    """Swap `medoids` in place, and return the total distance to them and each item's nearest."""
    everyone = np.arange(items)
    rows, row = np.zeros((len(medoids), items)), np.zeros(items)
    for slot, medoid in enumerate(medoids):
        read_row(values, items, everyone, medoid, rows[slot])
    home, near, far = _two_nearest(rows)
    tried = 0
    for step in range(max_iterations * items):
        candidate = step % items
        read_row(values, items, everyone, candidate, row)
        slot = _best_swap(row, home, near, far, len(medoids))
        tried += 1
        if slot >= 0:
            medoids[slot], tried = candidate, 0
            read_row(values, items, everyone, candidate, rows[slot])
            home, near, far = _two_nearest(rows)
        elif tried == items:
            break
    for slot, medoid in enumerate(medoids):
        home[medoid] = slot  # A medoid that duplicates another still has a cluster.
    return near.sum(), home


@kernel
def _best_swap(row: Floats, home: Ints, near: Floats, far: Floats, k: int) -> int:
    """The medoid best replaced by the item whose distances are `row`, or -1 if none is."""
    gain = total = 0.0
    losses = np.zeros(k)
    for item in range(len(row)):
        total += near[item]
        gain += max(near[item] - row[item], 0.0)
        losses[home[item]] += max(min(row[item], far[item]) - near[item], 0.0)
    best = -1
    for slot in range(k):
        if gain - losses[slot] > _LEAST_GAIN * total and (best < 0 or losses[slot] < losses[best]):
            best = slot
    return best


@kernel
def _two_nearest(rows: Floats) -> tuple[Ints, Floats, Floats]:
    items = rows.shape[1]
    home = np.zeros(items, dtype=np.int64)
    near, far = np.full(items, np.inf), np.full(items, np.inf)
    for slot in range(len(rows)):
        for item in range(items):
            value = rows[slot, item]
            home[item] = slot if value < near[item] else home[item]
            far[item] = min(far[item], max(near[item], value))
            near[item] = min(near[item], value)
    return home, near, far
