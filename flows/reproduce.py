"""The study of three protein sets: as published, checked, and corrected."""

from dataclasses import replace
from pathlib import Path

from dendrolab.core.dataset import Dataset
from dendrolab.core.outcome import Outcome
from dendrolab.core.results import Analysis
from dendrolab.flows.sweep import sweep_one
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.storage.outputs import check_writable, publish
from dendrolab.study.records import study_outcome, study_records
from dendrolab.study.report import CORRECTED
from dendrolab.study.settings import ReproduceSettings
from dendrolab.study.studied_set import StudiedSet
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import Source, in_canonical_order
from dendrolab.tasks import reproduce as tasks


@tracked_flow
def reproduce_flow(settings: ReproduceSettings) -> Outcome:
    """Rebuild and check the published figures, and analyse the same sequences with the defaults."""
    check_writable(settings.out)
    sets = tasks.read_published()
    rebuilding = [
        tasks.rebuild_as_published.spread(each.hits, seed=settings.seed, threads=settings.threads)
        for each in sets
    ]
    cases = [
        StudiedSet(
            each,
            pending.result(),
            None if settings.published_only else _correct(each.dataset, settings),
        )
        for each, pending in zip(sets, rebuilding, strict=True)
    ]
    files = tasks.write_report(cases)
    publish(settings.out, files, owner="reproduce")
    log_records(study_records(cases, files))
    return study_outcome(cases, settings.out)


def _correct(dataset: Dataset, settings: ReproduceSettings) -> Analysis:
    """What `dendrolab run` makes of the sequences."""
    source = Source(dataset.name, Path(dataset.name), None)
    defaults = SweepSettings(
        inputs=(source.path,),
        out=settings.out / CORRECTED,
        seed=settings.seed,
        threads=settings.threads,
    )
    ordered = replace(dataset, data=in_canonical_order(dataset.data))
    return sweep_one(source, lambda: ordered, defaults)[0]
