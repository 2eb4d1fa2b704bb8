"""What every classifier answers."""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask

NO_RECORD = -1


class Calls(NamedTuple):
    """For each query: the record whose lineage is proposed, and the confidence at each rank.

    Confidence never rises down the ranks. `strands` is 1 or -1, or 0 along with `NO_RECORD`.
    """

    records: Ints
    confidence: Floats
    strands: Ints


def no_calls(queries: int, ranks: int) -> Calls:
    return Calls(
        np.full(queries, NO_RECORD, dtype=np.int64),
        np.zeros((queries, ranks)),
        np.zeros(queries, dtype=np.int64),
    )


def is_named(calls: Calls, named: Mask, cutoff: float | Floats) -> Mask:
    """For each query and rank, whether a name is given. `named` is the reference's."""
    given: Mask = named[calls.records] & (calls.confidence >= cutoff) & (calls.confidence > 0)
    return given
