"""`dendrolab classify` as a tracked run, for schedules and experiment files."""

from dataclasses import asdict

from dendrolab.core.outcome import Outcome, Section
from dendrolab.core.record import Record
from dendrolab.runtime.flow import context, log_records, tracked_flow
from dendrolab.taxonomy.command import run_classify
from dendrolab.taxonomy.settings import ClassifySettings


@tracked_flow
def classify_flow(settings: ClassifySettings) -> Outcome:
    """Classify the queries, and log the share that is named at each rank."""
    tally, look_at, paths = run_classify(settings, context().cache)
    first, *others = settings.queries
    name = f"{first.name} and {len(others):,} more" if others else first.name
    params = {"dataset": name, "reference": settings.reference.name, **asdict(settings.options())}
    shares = {f"named_{rank}": count / tally.queries for rank, count in tally.named.items()}
    metrics = {"queries": tally.queries, **shares}
    files = {logged: path.read_bytes() for logged, path in paths.items()}
    log_records([Record(f"{name} {settings.method}", params, metrics, files=files)])
    return Outcome([Section(name, [str(tally)], notes=tally.notes, look_at=look_at)])
