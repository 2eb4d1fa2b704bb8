"""`dendrolab classify` as a tracked run, for schedules and experiment files."""

from dataclasses import asdict
from pathlib import Path

from dendrolab.core.outcome import Outcome, Section
from dendrolab.core.record import Record
from dendrolab.io.text import stem_of
from dendrolab.runtime.flow import context, log_records, tracked_flow
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.taxonomy.files import classify_file
from dendrolab.taxonomy.readers.references import ReferenceSource
from dendrolab.taxonomy.settings import ClassifySettings

TABLE = "classified.tsv"


@tracked_flow
def classify_flow(settings: ClassifySettings) -> Outcome:
    """Classify the queries, and log the share that is named at each rank."""
    reference = ReferenceSource(settings.reference, settings.taxonomy, settings.ranks)
    options = settings.options()
    out = settings.out or _usual_table(settings)
    tally = classify_file(
        settings.queries,
        reference,
        out,
        options,
        cache=context().cache,
        threads=settings.threads,
    )
    name = settings.queries.name
    params = {"dataset": name, "reference": settings.reference.name, **asdict(options)}
    shares = {f"named_{rank}": count / tally.queries for rank, count in tally.named.items()}
    metrics = {"queries": tally.queries, **shares}
    files = {TABLE: out.read_bytes()} if out.is_file() else {}
    log_records([Record(f"{name} {options.method}", params, metrics, files=files)])
    return Outcome([Section(name, [str(tally)], notes=tally.notes, look_at=out)])


def _usual_table(settings: ClassifySettings) -> Path:
    sources = [settings.queries, settings.reference]
    folder = results_folder(None, Subject("classify", stem_of(settings.queries), sources))
    # The table is streamed there, so the folder is only marked as this data set's.
    folder.publish({})
    return folder.path / TABLE
