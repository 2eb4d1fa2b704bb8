"""Testing a classifier on records that it has not seen."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from time import thread_time
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.taxonomy.calibrated import calibrate
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.indexed import index_reference
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.reads import art_reads, simulate_reads
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.scoring import count_by_confidence, count_verdicts, measures

CURVE_CUTOFFS = tuple(step / 20 for step in range(21))


class Condition(NamedTuple):
    """A `test` that removes taxa begins with their rank, as in "genus" or "genus Tuber"."""

    reference: str
    test: str
    reads: str
    method: str


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """Verdict counts by rank: at the method's own cutoffs, and at each of `CURVE_CUTOFFS`.

    `by_confidence` is as `count_by_confidence` gives it, and `splits` counts those pooled here.
    Times are CPU seconds to index and calibrate, and to classify.
    """

    ranks: tuple[str, ...]
    counts: Ints
    curve: Ints
    by_confidence: Floats
    prepare_seconds: float
    classify_seconds: float
    splits: int = 1

    @property
    def queries(self) -> int:
        return int(self.counts[0].sum())

    def by_rank(self) -> dict[str, dict[str, float]]:
        return dict(zip(self.ranks, map(measures, self.counts), strict=True))

    def along_curve(self, rank: str) -> list[dict[str, float]]:
        return [measures(counts) for counts in self.curve[:, self.ranks.index(rank)]]


def make_queries(reference: Reference, reads: str, *, seed: int) -> tuple[str, ...]:
    """A query for each record."""
    if reads == "full":
        return reference.residues
    simulate = art_reads if reads == "art" else simulate_reads
    return tuple(simulate(reference.residues, seed=seed))


def run_trials(
    training: Reference, truth: Reference, queries: Mapping[str, Sequence[str]], options: Options
) -> dict[str, Trial]:
    """Prepare one classifier from `training` alone, and score it on each kind of query."""
    start = thread_time()
    indexed = index_reference(training)
    classifier = Classifier(indexed, options)
    if options.method == "calibrated":
        classifier = replace(
            classifier, calibration=calibrate(indexed, seed=options.seed, threads=1)
        )
    # The first call loads the compiled code.
    classifier.classify(training.residues[:1], threads=1)
    prepared = thread_time() - start
    trials = {}
    for reads, sequences in queries.items():
        start = thread_time()
        calls = classifier.classify(sequences, threads=1)
        seconds = thread_time() - start
        counts = count_verdicts(
            calls, indexed.reference, truth, [classifier.cutoffs, *CURVE_CUTOFFS]
        )
        bands = count_by_confidence(calls, indexed.reference, truth)
        trials[reads] = Trial(training.ranks, counts[0], counts[1:], bands, prepared, seconds)
    return trials


def pool(folds: Iterable[Trial]) -> Trial:
    trials = list(folds)
    return Trial(
        trials[0].ranks,
        np.sum([trial.counts for trial in trials], axis=0),
        np.sum([trial.curve for trial in trials], axis=0),
        np.sum([trial.by_confidence for trial in trials], axis=0),
        sum(trial.prepare_seconds for trial in trials),
        sum(trial.classify_seconds for trial in trials),
        len(trials),
    )
