"""How often a classifier is right, rank by rank."""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.taxonomy.calls import Calls, is_named
from dendrolab.taxonomy.reference import Reference

CONFIDENCE_BANDS = 10


class Verdict(IntEnum):
    """A query's taxon is known to the reference, novel, or unlabelled (a placeholder)."""

    KNOWN_RIGHT = 0
    KNOWN_WRONG = 1
    KNOWN_ABSTAINED = 2
    NOVEL_NAMED = 3
    NOVEL_ABSTAINED = 4
    UNLABELLED_NAMED = 5
    UNLABELLED_ABSTAINED = 6


def count_verdicts(
    calls: Calls, reference: Reference, truth: Reference, cutoffs: Sequence[float | Floats]
) -> Ints:
    """The number of queries for each cutoff, rank and verdict. Counts of folds can be added."""
    right = _proposed_rightly(calls, reference, truth)
    depths = range(1, len(truth.ranks) + 1)
    paths = {lineage[:depth] for lineage in set(reference.lineages) for depth in depths}
    present = np.array([[line[:depth] in paths for depth in depths] for line in truth.lineages])
    labelled, named = truth.named(), reference.named()
    known, novel, unlabelled = labelled & present, labelled & ~present, ~labelled
    counts = []
    for cutoff in cutoffs:
        given = is_named(calls, named, cutoff)
        verdicts = {
            Verdict.KNOWN_RIGHT: known & given & right,
            Verdict.KNOWN_WRONG: known & given & ~right,
            Verdict.KNOWN_ABSTAINED: known & ~given,
            Verdict.NOVEL_NAMED: novel & given,
            Verdict.NOVEL_ABSTAINED: novel & ~given,
            Verdict.UNLABELLED_NAMED: unlabelled & given,
            Verdict.UNLABELLED_ABSTAINED: unlabelled & ~given,
        }
        counts.append(np.column_stack([verdicts[verdict].sum(axis=0) for verdict in Verdict]))
    return np.array(counts)


def count_by_confidence(calls: Calls, reference: Reference, truth: Reference) -> Floats:
    """For each rank and band of confidence: the proposals, their total confidence, the right ones.

    A name for a query that has none counts as wrong. Counts of folds can be added.
    """
    stated = calls.confidence * reference.named()[calls.records]
    right = _proposed_rightly(calls, reference, truth)
    bands = np.minimum(stated * CONFIDENCE_BANDS, CONFIDENCE_BANDS - 1).astype(int)
    counts = np.zeros((stated.shape[1], CONFIDENCE_BANDS, 3))
    made = stated > 0
    each = np.column_stack([made[made], stated[made], right[made]])
    np.add.at(counts, (np.nonzero(made)[1], bands[made]), each)
    return counts


def _proposed_rightly(calls: Calls, reference: Reference, truth: Reference) -> Mask:
    proposed = np.array([reference.lineages[record] for record in calls.records], dtype=object)
    return np.logical_and.accumulate(proposed == np.array(truth.lineages, dtype=object), axis=1)


def measures(counts: Ints) -> dict[str, float]:
    """The confusion counts, accuracy and TAXXI's four rates, from one rank's verdicts.

    A rate over no queries is NaN.
    """
    right, wrong, missed, overreached, spared, guessed, left = counts.tolist()
    known, novel = right + wrong + missed, overreached + spared
    return {
        "tp": right,
        "tn": spared + left,
        "fp": wrong + overreached + guessed,
        "fn": missed,
        "known": known,
        "novel": novel,
        "accuracy": _share(right + spared + left, counts.sum()),
        "accuracy_of_no_name": _share(counts.sum() - known, counts.sum()),
        "true_positive_rate": _share(right, known),
        "misclassification_rate": _share(wrong, known),
        "underclassification_rate": _share(missed, known),
        "overclassification_rate": _share(overreached, novel),
    }


def _share(part: int, whole: int) -> float:
    return float(part / whole) if whole else math.nan
