"""Which rungs of a ladder of partitions become the three levels, and which is the headline.

A ladder's first rung is the families, and each split divides the rung before it. `widths` holds
each rung's mean silhouette. The choices are rung numbers: one per level, and the headline's.
"""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.results import LEVELS
from dendrolab.grouping.subfamilies import Split

FOR_SEVERAL = (Split.REMOTE, Split.PRONOUNCED, Split.MAIN, Split.FINE, Split.FINEST)
FOR_ONE = (Split.REMOTE, Split.MAIN, Split.PRONOUNCED, Split.FINE, Split.FINEST)
_FAMILIES, _REMOTE = 0, 1
# The order in which the rungs of each ladder get one of the levels.
_PRIORITY_FOR_SEVERAL, _PRIORITY_FOR_ONE = (0, 2, 1, 4, 3, 5), (2, 0, 1, 4, 3, 5)
# A rung earns a level if it parts this share of the pairs that the level before holds together.
_NOTABLE = 0.05
_CLOSE_KNIT_WIDTH, _STRONG_WIDTH, _CLEARLY_WIDER = 0.4, 0.7, 0.05
_NEARLY_AS_MODULAR = 0.85


def of_several_families(
    partitions: Ints, widths: Floats, modularities: list[float]
) -> tuple[list[int], int]:
    """The headline is the most modular level, or a finer one whose clusters are very distinct."""
    rungs = _notable(partitions, _PRIORITY_FOR_SEVERAL)
    best = max(rungs, key=modularities.__getitem__)
    # Where relatives are close, groups that are only distantly related are worth telling apart.
    second = rungs[1]
    if (
        best == _FAMILIES
        and widths[best] > _CLOSE_KNIT_WIDTH
        and modularities[second] > _NEARLY_AS_MODULAR * modularities[best]
        and (second == _REMOTE or widths[second] > widths[best] + _CLEARLY_WIDER)
    ):
        best = second
    return rungs, _sharpest(best, rungs, widths)


def of_one_family(partitions: Ints, widths: Floats, is_divided: bool) -> tuple[list[int], int]:
    """The headline is the family's main divisions, not that a few strays lie outside it.

    Unless the family `is_divided`, or has very distinct clusters, the headline keeps it whole.
    """
    rungs = _notable(partitions, _PRIORITY_FOR_ONE)
    if is_divided or any(widths[rung] > _STRONG_WIDTH for rung in rungs if rung != _FAMILIES):
        return rungs, _sharpest(min(rungs, key=_PRIORITY_FOR_ONE.index), rungs, widths)
    return [_FAMILIES, *(rungs[1:] if rungs[0] == _FAMILIES else rungs[:-1])], _FAMILIES


def _notable(partitions: Ints, priority: tuple[int, ...]) -> list[int]:
    """The rungs that say something new, coarsest first; the last repeats if they are too few."""
    rungs, before = [], partitions.shape[1] * (partitions.shape[1] - 1)
    for rung, sizes in enumerate(map(np.bincount, partitions)):
        together = int((sizes * (sizes - 1)).sum())
        if together < (1 - _NOTABLE) * before:
            rungs.append(rung)
            before = together
    rungs = sorted(sorted(rungs, key=priority.index)[: len(LEVELS)]) or [_FAMILIES]
    return (rungs + rungs[-1:] * len(LEVELS))[: len(LEVELS)]


def _sharpest(best: int, rungs: list[int], widths: Floats) -> int:
    finer = [rung for rung in rungs if rung > best and widths[rung] > _STRONG_WIDTH]
    return max([best, *finer], key=lambda rung: float(widths[rung]))
