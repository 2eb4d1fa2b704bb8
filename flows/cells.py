"""Single-cell clustering: one PCA, then a run for each resolution, k and algorithm."""

from dendrolab.cells.pipeline import analyse, title
from dendrolab.cells.readers.samples import named_samples
from dendrolab.cells.records import records, section
from dendrolab.cells.report.files import H5AD
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.outcome import Outcome
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.tasks import cells as tasks
from dendrolab.tasks.steps import TaskSteps
from dendrolab.tracking import tags


@tracked_flow
def cells_flow(settings: CellsSettings) -> Outcome:
    """Cluster the cells, log every clustering, and write out the recommended one."""
    sources = named_samples(settings.input)
    folder = results_folder(
        settings.out,
        Subject("cells", title(sources), settings.input),
        inputs=settings.input_paths(),
        expected=["cells.tsv", "genes.tsv", "report.html", H5AD],
    )
    analysis = analyse(sources, settings, TaskSteps())
    files = tasks.write_report(analysis)
    notes = folder.publish(files)
    origin = {
        tags.SOURCE: ", ".join(map(str, settings.input)),
        tags.DIGEST: content_digest(analysis.counts),
    }
    log_records(records(analysis, files, origin))
    return Outcome([section(analysis, folder.path)]).noting(notes)
