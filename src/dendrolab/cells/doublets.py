"""Droplets that caught two cells, found by their likeness to sums of two random cells."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from dendrolab.cells.components import Components
from dendrolab.cells.expression import Expression, moments, with_data
from dendrolab.cells.neighbours import nearest_among
from dendrolab.core.arrays import Floats, Ints

LIKELY = 0.5

_EXPECTED_RATE = 0.08
_MOST_COMPARED = 4000
_FEWEST_CELLS = 50


def doublet_scores(
    analysed: Expression,
    totals: Floats,
    samples: Ints,
    components: Components,
    *,
    scale: bool = True,
    cap: float = 0,
    seed: int = 0,
    threads: int | None = None,
) -> Floats:
    """Each cell's chance of being a doublet, from the share of made-up ones among its neighbours.

    Two cells of one type add up to a cell of that type, so only their size gives them away.
    """
    random = np.random.default_rng(seed)
    mean, variance = moments(analysed.values)
    deviation = np.sqrt(variance) if scale else np.ones(len(mean))
    highest = mean + cap * deviation if scale and cap else np.full(len(mean), np.inf)
    weights = components.loadings[:, : components.kept.shape[1]] / deviation[:, None]
    unlogged = analysed.unlogged()
    # A doubling counts for as much as a deviation on the weakest component.
    sizes = components.deviations[weights.shape[1] - 1]

    def made_up(first: Ints, second: Ints) -> Floats:
        both = totals[first] + totals[second]
        shares = np.concatenate([totals[first] / both, totals[second] / both], dtype=np.float32)
        places = np.concatenate([first, second]), np.tile(np.arange(len(first)), 2)
        sums = unlogged @ csr_array((shares, places), shape=(len(totals), len(first)))
        values = np.log1p(sums.data) if analysed.is_log else sums.data
        values = np.minimum(values, highest.repeat(np.diff(sums.indptr)))
        points = with_data(sums, values).T @ weights - mean @ weights
        return np.column_stack([points, sizes * np.log2(both)])

    scores = np.zeros(len(totals))
    points = np.column_stack([components.kept, sizes * np.log2(totals)])
    for sample in np.unique(samples):
        cells = np.flatnonzero(samples == sample)
        if len(cells) < _FEWEST_CELLS:
            continue
        real = random.permutation(cells)[:_MOST_COMPARED]
        with threadpool_limits(1):
            both = np.vstack([points[real], made_up(*random.choice(cells, (2, len(real))))])
        count = round(np.sqrt(len(real)))
        nearest = nearest_among(points[cells], both, count, threads=threads)
        made = (nearest >= len(real)).sum(axis=1)
        # A cell that is among the compared ones is its own nearest, which shows nothing.
        others = np.maximum(count - made - np.isin(cells, real), 0)
        scores[cells] = np.minimum(_EXPECTED_RATE * made / (others + 0.5), 1)
    return scores
