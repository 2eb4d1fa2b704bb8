"""`dendrolab assign` as a tracked run, for schedules and experiment files."""

from dendrolab.core.outcome import Outcome, Section
from dendrolab.core.record import Record
from dendrolab.io.text import stem_of
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.sweep.reuse.assign import assign_file, assign_to
from dendrolab.sweep.reuse.newcomers import read_newcomers
from dendrolab.sweep.reuse.reference import read_reference
from dendrolab.sweep.reuse.settings import AssignSettings

TABLE = "assigned.tsv"


@tracked_flow
def assign_flow(settings: AssignSettings) -> Outcome:
    """Place the new items, and log the table and the share that joined a group."""
    name = stem_of(settings.new)
    if out := settings.out:
        assigned = assign_file(settings.new, settings.to, out, settings.threads)
    else:
        subject = Subject("assign", name, [settings.new, settings.to])
        folder = results_folder(None, subject, expected=[TABLE])
        reference = read_reference(settings.to)
        new = read_newcomers(settings.new, reference.facts)
        assigned, out = assign_to(reference, new, settings.threads), folder.path / TABLE
        assigned.notes.extend(folder.publish({TABLE: assigned.table()}))
    count = len(assigned.rows)
    record = Record(
        f"{name} to {assigned.name}",
        params={"dataset": name, "result": assigned.name},
        metrics={"items": count, "placed": assigned.placed / count},
        files={TABLE: assigned.table()},
    )
    log_records([record])
    return Outcome([Section(name, [str(assigned)], notes=assigned.notes, look_at=out)])
