"""The main flow: data sets x dissimilarities x algorithms x linkages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from dendrolab.core.dataset import Dataset
from dendrolab.core.outcome import Outcome
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis
from dendrolab.errors import OutputError, ServiceError, describe
from dendrolab.io.tables import tsv_rows
from dendrolab.runtime.flow import context, log_records, tracked_flow
from dendrolab.runtime.terminal import progress
from dendrolab.storage.fingerprint import cache_key
from dendrolab.storage.folders import RESULTS, Subject, results_folder
from dendrolab.storage.outputs import check_writable
from dendrolab.sweep import records
from dendrolab.sweep.drift import HEADLINE, Drift, carry_numbers_over, clusters_of, measure_drift
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import Source, find_sources
from dendrolab.tasks import sweep as tasks
from dendrolab.tasks.steps import TaskSteps
from dendrolab.tracking import tags
from dendrolab.tracking.history import finished_runs, location_of, logged_clusters, previous_run


@dataclass(frozen=True)
class Swept:
    """`notes` say where results went, or were kept, if that is not the usual place."""

    analysis: Analysis
    drift: Drift | None
    folder: Path
    notes: list[str]


@tracked_flow
def sweep_flow(settings: SweepSettings) -> Outcome:
    """Sweep each input, write its results and log them. One that is bad fails alone."""
    check_writable(settings.out or RESULTS)
    outcome = Outcome()
    for source in find_sources(settings):
        try:
            swept = sweep_one(source, lambda named: tasks.read_source(named, settings), settings)
            outcome.sections.append(records.section(swept.analysis, swept.folder, swept.drift))
            outcome = outcome.noting(swept.notes)
        except OutputError as error:
            outcome.failures.append(str(error))
        except ServiceError as error:
            outcome.failures.append(str(error))
            break
        except Exception as error:
            cause = describe(error)
            named = cause if source.path.name in cause else f"{source.path}: {cause}"
            outcome.failures.append(named)
    return outcome


def sweep_one(source: Source, read: Callable[[Source], Dataset], settings: SweepSettings) -> Swept:
    """Analyse, publish and log a data set. Its run is open before `read`, so bad input shows."""
    tracker = context().tracker
    folder = results_folder(
        settings.out,
        Subject("sweep", source.name, [source.file] if source.file else []),
        inputs=source.other_files,
        expected=["clusters.tsv", "summary.tsv", "report.html"],
        nested=True,
    )
    notes = []
    if folder.path.name != source.name:
        notes.append(f"another data set is named {source.name}, so this one is in {folder.path}")
    series = {tags.SERIES: records.series_of(source, settings)}
    previous = previous_run(tracker.store, tracker.experiment_id, series, source.file)
    before = logged_clusters(tracker.store, previous) if previous else None
    link = {tags.PREVIOUS: previous.info.run_id} if previous else {}
    place = {tags.LOCATION: location_of(tracker.store, source.file)}
    source = replace(source, name=folder.path.name)
    opening = records.opening_record(source, settings).tagged(series | link | place)
    with tracker.running(opening) as add:
        dataset = read(source)
        analysis, drift = tasks.analyse(dataset, settings, TaskSteps()), None
        if previous and before:
            analysis = replace(analysis, answer=carry_numbers_over(analysis.answer, before))
            after = clusters_of(analysis.answer.headline.partition)
            drift = measure_drift(
                before[HEADLINE],
                after,
                input_changed=previous.data.tags[tags.DIGEST] != dataset.digest,
            )
        with progress(f"{source.name}: drawing"):
            files = tasks.analysis_files(analysis, settings.threads) | (
                {"drift.tsv": tsv_rows(drift.rows())} if drift else {}
            )
        # Results reach the disk first, so a store that fails now loses none.
        notes += folder.publish(files)
        with progress(f"{source.name}: logging"):
            computation = {tags.COMPUTATION: cache_key(dataset, series)}
            _log_methods(analysis, files, computation, settings)
            add(records.answer_record(analysis, files, drift).tagged(computation))
    return Swept(analysis, drift, folder.path, notes)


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
