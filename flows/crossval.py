"""The classifier study: a run for each reference, test, read type and method."""

from collections import defaultdict
from itertools import product
from pathlib import Path

from dendrolab.core.outcome import Outcome
from dendrolab.core.steps import gather
from dendrolab.errors import InputError
from dendrolab.io.text import stem_of
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.runtime.terminal import progress
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.tasks import crossval as tasks
from dendrolab.taxonomy.crossval import Condition, Trial, pool
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.readers.references import ReferenceSource
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.report.crossval_files import crossval_records, crossval_sections
from dendrolab.taxonomy.settings import CrossvalSettings
from dendrolab.taxonomy.splits import plan_splits, training_part
from dendrolab.tracking import tags


@tracked_flow
def crossval_flow(settings: CrossvalSettings) -> Outcome:
    """Test every method on the same splits and reads, and compare them."""
    paths = _by_name(settings.reference)
    folder = results_folder(
        settings.out,
        Subject("crossval", f"{stem_of(settings.reference[0])}_crossval", settings.reference),
        inputs=settings.input_paths(),
        expected=["crossval.tsv", "crossval.html"],
    )
    references = {
        name: tasks.read_reference(ReferenceSource(path, settings.taxonomy, settings.ranks))
        for name, path in paths.items()
    }
    trials: dict[Condition, Trial] = {}
    for name, reference in references.items():
        trials |= _sweep(name, reference, settings)
    files = tasks.write_report(trials, settings)
    notes = folder.publish(files)
    origins = {
        name: {tags.SOURCE: str(paths[name]), tags.DIGEST: content_digest(reference)}
        for name, reference in references.items()
    }
    log_records(crossval_records(trials, files, settings, origins))
    return Outcome(crossval_sections(trials, settings, folder.path)).noting(notes)


def _by_name(paths: tuple[Path, ...]) -> dict[str, Path]:
    short = {stem_of(path): path for path in paths}
    return short if len(short) == len(paths) else {str(path): path for path in paths}


def _sweep(name: str, reference: Reference, settings: CrossvalSettings) -> dict[Condition, Trial]:
    splits = plan_splits(reference, settings)
    if not splits:
        raise InputError(f"{name} has too few records or taxa for any of the tests")
    queries: dict[str, tuple[str, ...]] = {
        reads: tasks.make_queries(reference, reads, seed=settings.seed) for reads in settings.reads
    }
    pending = []
    for test, tested in splits:
        training, truth = training_part(reference, tested), reference.take(tested)
        asked = {reads: [every[record] for record in tested] for reads, every in queries.items()}
        for method in settings.method:
            options = Options(method=method, seed=settings.seed)
            pending.append((test, method, tasks.run_trials.submit(training, truth, asked, options)))
    with progress(f"Cross-validating {name}") as advance:
        results = gather([task for _, _, task in pending], advance)
    folds = defaultdict(list)
    for (test, method, _), trials in zip(pending, results, strict=True):
        for reads, trial in trials.items():
            folds[Condition(name, test, reads, method)].append(trial)
    conditions = product([name], dict(splits), settings.reads, settings.method)
    return {condition: pool(folds[condition]) for condition in map(Condition._make, conditions)}
