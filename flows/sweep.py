"""The main flow: data sets x dissimilarities x algorithms x linkages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dendrolab.core.dataset import Dataset
from dendrolab.core.outcome import Outcome
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis
from dendrolab.errors import ServiceError, describe
from dendrolab.io.tables import tsv_rows
from dendrolab.runtime.flow import context, log_records, tracked_flow
from dendrolab.runtime.terminal import progress
from dendrolab.storage.fingerprint import cache_key
from dendrolab.storage.outputs import check_writable, publish
from dendrolab.sweep import records
from dendrolab.sweep.drift import HEADLINE, Drift, carry_numbers_over, clusters_of, measure_drift
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import Source, find_sources
from dendrolab.tasks import sweep as tasks
from dendrolab.tasks.steps import TaskSteps
from dendrolab.tracking import tags
from dendrolab.tracking.history import finished_runs, logged_clusters


@tracked_flow
def sweep_flow(settings: SweepSettings) -> Outcome:
    """Sweep each input, write its results and log them. One that is bad fails alone."""
    check_writable(settings.out)
    outcome = Outcome()
    for source in find_sources(settings):
        try:
            analysis, drift = sweep_one(
                source, partial(tasks.read_source, source, settings), settings
            )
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
    series = {tags.SERIES: records.series_of(source, settings)}
    previous = next(finished_runs(tracker.store, tracker.experiment_id, series), None)
    before = logged_clusters(tracker.store, previous) if previous else None
    link = {tags.PREVIOUS: previous.info.run_id} if previous else {}
    with tracker.running(records.opening_record(source, settings).tagged(link)) as add:
        dataset = read()
        analysis, drift = tasks.analyse(dataset, settings, TaskSteps()), None
        if before:
            analysis = replace(analysis, answer=carry_numbers_over(analysis.answer, before))
            after = clusters_of(analysis.answer.headline.partition)
            drift = measure_drift(before[HEADLINE], after)
        with progress(f"{source.name}: drawing"):
            files = tasks.analysis_files(analysis) | (
                {"drift.tsv": tsv_rows(drift.rows())} if drift else {}
            )
        # Results reach the disk first, so a store that fails now loses none.
        publish(settings.out / source.name, files, owner="sweep")
        with progress(f"{source.name}: logging"):
            computation = {tags.COMPUTATION: cache_key(dataset, series)}
            _log_methods(analysis, files, computation, settings)
            add(records.answer_record(analysis, files, drift).tagged(computation))
    return analysis, drift


def _log_methods(
    analysis: Analysis, files: Files, computation: dict[str, str], settings: SweepSettings
) -> None:
    """A schedule would otherwise fill the store with copies of the same trees."""
    tracker = context().tracker
    finished = finished_runs(tracker.store, tracker.experiment_id, computation)
    logged = set() if settings.force else {run.info.run_name for run in finished}
    log_records(
        records.fit_record(fit, analysis, files, settings).tagged(computation)
        for fit in analysis.fits
        if records.run_name(fit, analysis) not in logged
    )
