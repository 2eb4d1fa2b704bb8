"""Single-cell clustering: one PCA, then a run for each resolution, k and algorithm."""

from dendrolab.cells.pipeline import analyse
from dendrolab.cells.report.files import records, section
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.outcome import Outcome
from dendrolab.io.text import stem_of
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.tasks import cells as tasks
from dendrolab.tasks.steps import TaskSteps
from dendrolab.tracking import tags


@tracked_flow
def cells_flow(settings: CellsSettings) -> Outcome:
    """Cluster the cells, log every clustering, and write out the recommended one."""
    source = settings.input.absolute()
    folder = results_folder(
        settings.out,
        Subject("cells", source.name if source.is_dir() else stem_of(source), [settings.input]),
        inputs=settings.input_paths(),
        expected=["cells.tsv", "genes.tsv", "report.html"],
    )
    counts = tasks.read_counts(settings.input, cells=settings.cells, genes=settings.genes)
    analysis = analyse(settings.input.absolute().name, counts, settings, TaskSteps())
    files = tasks.write_report(analysis, settings)
    notes = folder.publish(files)
    origin = {tags.SOURCE: str(settings.input), tags.DIGEST: content_digest(counts)}
    log_records(records(analysis, files, settings, origin))
    return Outcome([section(analysis, folder.path)]).noting(notes)
