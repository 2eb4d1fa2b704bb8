"""`dendrolab export` as a tracked run, for schedules and experiment files."""

from dendrolab.core.outcome import Outcome, Section
from dendrolab.core.record import Record
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.sweep.reuse.export import export_groups
from dendrolab.sweep.reuse.reference import read_reference
from dendrolab.sweep.reuse.settings import ExportSettings


@tracked_flow
def export_flow(settings: ExportSettings) -> Outcome:
    """Write the files, and log them."""
    reference = read_reference(settings.result)
    name, exported = reference.facts.name, export_groups(reference, settings)
    params: dict[str, object] = {
        "dataset": name,
        "format": settings.format,
        "level": exported.level,
        "cluster": "all" if settings.cluster is None else settings.cluster,
    }
    metrics: dict[str, float] = {"files": len(exported.files)}
    log_records([Record(f"{name} {settings.format}", params, metrics, files=exported.files)])
    return Outcome([Section(name, [str(exported)], notes=exported.notes, look_at=exported.folder)])
