"""The main flow: data sets x dissimilarities x algorithms x linkages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dendrolab.core.dataset import Dataset
from dendrolab.core.outcome import Outcome
from dendrolab.core.record import Record
from dendrolab.errors import ServiceError, describe
from dendrolab.flows.analysis import analyse
from dendrolab.io.tables import tsv_rows
from dendrolab.results import Analysis
from dendrolab.runtime.flow import context, log_records, tracked_flow
from dendrolab.runtime.outputs import publish
from dendrolab.runtime.terminal import progress
from dendrolab.sweep import records
from dendrolab.sweep.drift import HEADLINE, Drift, carry_numbers_over, clusters_of, measure_drift
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import Source, find_sources
from dendrolab.tasks import sweep as tasks
from dendrolab.tracking import tags
from dendrolab.tracking.history import latest_in_series, logged_clusters


@tracked_flow
def sweep_flow(settings: SweepSettings) -> Outcome:
    """Sweep each input, write its results and log them. One that is bad fails alone."""
    outcome = Outcome()
    for source in find_sources(settings):
        try:
            analysis, drift = sweep_one(source, partial(tasks.read, source, settings), settings)
            outcome.sections.append(records.section(analysis, settings.out / source.name, drift))
        except ServiceError as error:
            outcome.failures.append(str(error))
            break
        except Exception as error:
            cause = describe(error)
            named = cause if source.path.name in cause else f"{source.path}: {cause}"
            outcome.failures.append(named)
    return outcome


def sweep_one(
    source: Source, read: Callable[[], Dataset], settings: SweepSettings
) -> tuple[Analysis, Drift | None]:
    """Analyse, publish and log a data set. Its run is open before `read`, so bad input shows."""
    tracker = context().tracker
    series = records.series_of(source, settings)
    previous = latest_in_series(tracker.store, tracker.experiment_id, series)
    before = logged_clusters(tracker.store, previous) if previous else None
    with tracker.running(records.opening_record(source, settings)) as add:
        analysis, drift = analyse(read(), settings), None
        if previous and before:
            analysis = replace(analysis, answer=carry_numbers_over(analysis.answer, before))
            after = clusters_of(analysis.answer.headline.partition)
            drift = measure_drift(before[HEADLINE], after)
            add(Record(source.name, tags={tags.PREVIOUS: previous.info.run_id}))
        with progress(f"{source.name}: drawing"):
            files = tasks.draw(analysis) | ({"drift.tsv": tsv_rows(drift.rows())} if drift else {})
        # Results reach the disk first, so a store that fails now loses none.
        publish(settings.out / source.name, files, owner="sweep")
        log_records(records.fit_record(fit, analysis, files, settings) for fit in analysis.fits)
        add(records.answer_record(analysis, files, drift))
    return analysis, drift
