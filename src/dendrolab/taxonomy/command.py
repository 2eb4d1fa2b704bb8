"""What `dendrolab classify` does with its settings, as a command or as a flow."""

from pathlib import Path
from typing import NamedTuple

from dendrolab.errors import InputError
from dendrolab.io.text import stem_of
from dendrolab.storage.cache import Cache
from dendrolab.storage.folders import ResultsFolder, Subject, results_folder
from dendrolab.taxonomy.assignments import TABLE
from dendrolab.taxonomy.files import Tally, classify_file
from dendrolab.taxonomy.preparation import Say, prepare_classifier, say_nothing
from dendrolab.taxonomy.readers.references import ReferenceSource
from dendrolab.taxonomy.settings import ClassifySettings


class Classified(NamedTuple):
    """`look_at` is the file to open first, and `files` are all, by their names in a logged run."""

    tally: Tally
    look_at: Path
    files: dict[str, Path]


def run_classify(settings: ClassifySettings, cache: Cache, say: Say = say_nothing) -> Classified:
    """One file of queries gives a table. Samples, or a folder for `out`, give a survey."""
    reference = ReferenceSource(settings.reference, settings.taxonomy, settings.ranks)
    queries, *others = settings.queries
    if others or settings.counts or queries.is_dir() or (settings.out and settings.out.is_dir()):
        return _survey(settings, reference, cache, say)
    out = settings.out
    if out is None:
        folder = _folder(settings)
        # The table is streamed there, so the folder is only marked as this data set's.
        folder.publish({})
        out = folder.path / TABLE
    tally = classify_file(
        queries, reference, out, settings.options(), cache=cache, threads=settings.threads, say=say
    )
    return Classified(tally, out, {TABLE: out} if out.is_file() else {})


def _survey(
    settings: ClassifySettings, reference: ReferenceSource, cache: Cache, say: Say
) -> Classified:
    # A single table needs none of these, and should not wait for them.
    from dendrolab.taxonomy.readers.samples import collapse_reads, counted_variants, files_by_sample
    from dendrolab.taxonomy.report.survey_files import PAGE, survey_files, survey_notes
    from dendrolab.taxonomy.survey import name_samples

    if settings.format != "tsv":
        raise InputError(f"--format {settings.format} is for one file of queries, not for samples")
    if settings.out and settings.out.suffix in (".tsv", ".txt", ".csv"):
        raise InputError("samples give several tables, so --out must name a folder")
    folder = _folder(settings, PAGE, TABLE)
    samples = (
        counted_variants(settings.queries[0], settings.counts)
        if settings.counts
        else collapse_reads(files_by_sample(settings.queries))
    )
    threads = settings.threads
    classifier = prepare_classifier(
        reference, settings.options(), cache=cache, threads=threads, say=say
    )
    survey = name_samples(samples, classifier, threads=threads, say=say)
    files = survey_files(survey)
    notes = [*survey_notes(survey), *folder.publish(files)]
    named = dict(zip(survey.ranks, survey.named_reads().sum(axis=1).tolist(), strict=True))
    tally = Tally(samples.counts.sum().item(), named, notes, "reads")
    return Classified(tally, folder.path / PAGE, {name: folder.path / name for name in files})


def _folder(settings: ClassifySettings, *expected: str) -> ResultsFolder:
    first, *others = settings.queries
    name = "survey" if others else stem_of(first)
    subject = Subject("classify", name, [*settings.queries, settings.reference])
    return results_folder(settings.out, subject, inputs=settings.input_paths(), expected=expected)
