"""How close two sequences are, judged on what they share."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_index, rows_of
from dendrolab.parallel import kernel

# Only identical sequences are wholly alike, even if one holds all of the other.
NEARLY_ALL = np.float32(1 - 1e-5)


def likeness_of(bits: Floats, own: Floats, log_lengths: Floats) -> Floats:
    """Each pair's bits above log2(mn), as a share of the most that the lesser of the two has."""
    likeness = np.empty(len(bits), dtype=np.float32)
    own, log_lengths = own.astype(np.float32), log_lengths.astype(np.float32)
    rows = zip(rows_of(likeness, len(own)), rows_of(bits, len(own)), strict=True)
    for item, (row, scored) in enumerate(rows):
        expected = log_lengths[item] + log_lengths[item + 1 :]
        most = np.maximum(np.minimum(own[item], own[item + 1 :]) - expected, 1)
        np.clip((scored - expected) / most, 0, NEARLY_ALL, out=row)
    return likeness


def fill_through_hosts(likeness: Floats, completeness: Floats) -> None:
    """Raise each pair to what its less complete member's host implies, in place.

    A host is the nearest relative that is more complete. Two fragments may overlap little or not
    at all, but each is at least as like the other as its host is, times its likeness to the host.
    """
    order = np.argsort(-completeness, kind="stable")
    _fill(likeness, order, np.searchsorted(-completeness[order], -completeness[order]))


@kernel
def _fill(likeness: Floats, order: Ints, more_complete: Ints) -> None:
    items = len(order)
    for rank in range(2, items):
        item, host, closest = order[rank], 0, 0.0
        for other in order[: more_complete[rank]]:
            value = likeness[pair_index(items, min(item, other), max(item, other))]
            if value > closest:
                host, closest = other, value
        for other in order[:rank]:
            place = pair_index(items, min(item, other), max(item, other))
            if other != host and likeness[place] < closest:
                implied = closest * likeness[pair_index(items, min(host, other), max(host, other))]
                likeness[place] = max(likeness[place], implied)
