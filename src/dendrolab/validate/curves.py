"""Elbow, silhouette and gap curves over k, and the k that each picks."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import Curves, Method
from dendrolab.errors import InputError
from dendrolab.validate.cluster_sums import within_spread
from dendrolab.validate.gap import MOST_ITEMS, GapReference

# Differences this small are rounding, as when every distance is the same.
_NOISE = 1e-9


def curve_ks(items: int, max_k: int) -> tuple[int, ...]:
    """The k of each point on a curve. A cluster for every item says nothing, so is left out."""
    if max_k < 1:
        raise InputError(f"the largest k must be at least 1, not {max_k}")
    return tuple(range(1, min(max_k, items - 1, MOST_ITEMS - 1) + 1))


def k_curves(
    d: Dissimilarity, method: Method, partitions: Ints, widths: Floats, reference: GapReference
) -> Curves:
    """The curves of a method's `partitions` for k = 1, 2, ..., whose silhouettes are `widths`."""
    wss = within_spread(d.values, partitions, squared=True)
    silhouette = widths.mean(axis=1)
    gap = reference.measure(method, partitions)
    return Curves(
        k=np.arange(1, len(partitions) + 1),
        wss=wss,
        silhouette=silhouette,
        log_w=gap.log_w,
        gap=gap.gap,
        gap_se=gap.gap_se,
        k_elbow=elbow(wss),
        k_silhouette=_first_best(np.nan_to_num(silhouette)),
        k_gap=gap.k,
        gap_embedding=reference.description,
    )


def elbow(wss: Floats) -> int:
    """The k at which the curve lies farthest below the line between its ends; 1 if none does."""
    return _first_best((np.linspace(wss[0], wss[-1], len(wss)) - wss) / (wss[0] or 1))


def _first_best(scores: Floats) -> int:
    return int(np.argmax(scores >= scores.max() - _NOISE)) + 1
