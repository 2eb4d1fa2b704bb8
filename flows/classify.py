"""`dendrolab classify` as a tracked run, for schedules and experiment files."""

from dataclasses import asdict

from dendrolab.core.outcome import Outcome, Section
from dendrolab.core.record import Record
from dendrolab.runtime.flow import context, log_records, tracked_flow
from dendrolab.taxonomy.files import classify_file
from dendrolab.taxonomy.readers.references import ReferenceSource
from dendrolab.taxonomy.settings import ClassifySettings


@tracked_flow
def classify_flow(settings: ClassifySettings) -> Outcome:
    """Classify the queries, and log the share that is named at each rank."""
    reference = ReferenceSource(settings.reference, settings.taxonomy, settings.ranks)
    options = settings.options()
    tally = classify_file(
        settings.queries,
        reference,
        settings.out,
        options,
        cache=context().cache,
        threads=settings.threads,
    )
    name = settings.queries.name
    params = {"dataset": name, "reference": settings.reference.name, **asdict(options)}
    shares = {f"named_{rank}": count / tally.queries for rank, count in tally.named.items()}
    log_records([Record(f"{name} {options.method}", params, {"queries": tally.queries, **shares})])
    return Outcome([Section(name, [str(tally)], look_at=settings.out)])
