"""Which level of sequence groups to read first: the one that can be trusted most."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.grouping.support import Hierarchy, companion_overlap

COARSE, MEDIUM, FINE = range(3)
# Any partition that hardly divides the set is stable, so a level must part this share of the pairs
# for its support to count in full.
_INFORMATIVE = 0.5
# A finer level claims less, so where it keeps families whole it may have this much less support.
_CAUTION = 0.05


def most_trusted(found: Hierarchy, support: Floats) -> int:
    """Divisions and tight groups compete by support and merit; the better meets the families.

    Of levels that are equal, the coarser leads.
    """
    merits = support + found.merits
    within = FINE if merits[FINE] > merits[MEDIUM] else MEDIUM
    trust = support * np.minimum([_parted(row) / _INFORMATIVE for row in found.partitions], 1)
    shared = companion_overlap(found.partitions[COARSE], found.partitions[within]).mean()
    best = within if trust[within] + _CAUTION * shared > trust[COARSE] else COARSE
    counts = found.partitions.max(axis=1).tolist()
    return int(counts.index(counts[best]))


def _parted(clusters: Ints) -> float:
    return float(1 - ((np.bincount(clusters) / len(clusters)) ** 2).sum())
