"""The study of three protein sets: as published, checked, and corrected."""

from dataclasses import replace
from pathlib import Path

from dendrolab.core.dataset import Dataset
from dendrolab.core.outcome import Outcome
from dendrolab.core.results import Analysis
from dendrolab.flows.sweep import sweep_one
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.study.records import study_outcome, study_records
from dendrolab.study.report import CORRECTED, PAGE
from dendrolab.study.settings import ReproduceSettings
from dendrolab.study.studied_set import StudiedSet
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import Source, in_canonical_order
from dendrolab.tasks import reproduce as tasks


@tracked_flow
def reproduce_flow(settings: ReproduceSettings) -> Outcome:
    """Rebuild and check the published figures, and analyse the same sequences with the defaults."""
    folder = results_folder(settings.out, Subject("reproduce", "reproduce"), expected=[PAGE])
    notes: list[str] = []
    sets = tasks.read_published()
    rebuilding = [
        tasks.rebuild_as_published.spread(each.hits, seed=settings.seed, threads=settings.threads)
        for each in sets
    ]
    cases = [
        StudiedSet(
            each,
            pending.result(),
            None
            if settings.published_only
            else _correct(each.dataset, folder.path, settings, notes),
        )
        for each, pending in zip(sets, rebuilding, strict=True)
    ]
    files = tasks.write_report(cases)
    notes += folder.publish(files)
    log_records(study_records(cases, files))
    return study_outcome(cases, folder.path).noting(notes)


def _correct(
    dataset: Dataset, folder: Path, settings: ReproduceSettings, notes: list[str]
) -> Analysis:
    """What `dendrolab run` makes of the sequences. What was kept aside goes in `notes`."""
    source = Source(dataset.name, Path(dataset.name), None)
    defaults = SweepSettings(
        inputs=(source.path,),
        out=folder / CORRECTED,
        seed=settings.seed,
        threads=settings.threads,
    )
    ordered = replace(dataset, data=in_canonical_order(dataset.data))
    swept = sweep_one(source, lambda _: ordered, defaults)
    notes += swept.notes
    return swept.analysis
