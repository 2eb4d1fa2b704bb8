"""Single-cell clustering: one PCA, then a run for each resolution, k and algorithm."""

from dataclasses import replace
from itertools import chain, product

from dendrolab.cells import tsne
from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.checks import cautions, check_cell_count, check_fits_in_memory
from dendrolab.cells.components import Components
from dendrolab.cells.expression import Expression
from dendrolab.cells.report.files import records, section
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.stability import Clustering, recommend
from dendrolab.core.arrays import Floats
from dendrolab.core.dataset import Labels
from dendrolab.core.outcome import Outcome
from dendrolab.core.steps import gather
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.io.text import stem_of
from dendrolab.runtime.flow import log_records, tracked_flow
from dendrolab.runtime.terminal import progress
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.tasks import cells as tasks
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
    check_cell_count(len(counts.cells), max(settings.k))
    labels, label_notes = _labels(settings, counts.cells.ids)
    expression = tasks.express(
        counts,
        normalize=settings.normalize,
        detection_threshold=settings.detection_threshold,
        ncells=settings.ncells,
    )
    selection = tasks.select_genes(expression, settings)
    analysed = expression.take(selection.chosen).varying()
    components = _components(analysed, settings)

    symbols = [counts.symbols[gene] for gene in analysed.genes]
    drawing = {
        "mean_dispersion": tasks.draw_genes.submit(selection, counts.symbols),
        "jackstraw": tasks.draw_jackstraw.submit(components),
        "heatmaps": tasks.draw_heatmaps.submit(components, analysed.values, symbols),
    }
    clusterings, places = _cluster_and_map(components.kept, analysed, settings)
    best = recommend(clusterings)
    analysis = CellsAnalysis(
        name=settings.input.absolute().name,
        counts=counts,
        selection=selection,
        components=components,
        clusterings=clusterings,
        best=best,
        markers=tasks.find_markers(expression, best.clusters),
        tsne=places,
        labels=labels,
        notes=(*cautions(settings, selection, components, best), *label_notes),
    )
    figures = {name: pending.result() for name, pending in drawing.items()}
    files = tasks.write_report(analysis, figures, settings)
    notes = folder.publish(files)
    origin = {tags.SOURCE: str(settings.input), tags.DIGEST: content_digest(counts)}
    log_records(records(analysis, files, settings, origin))
    return Outcome([section(analysis, folder.path)]).noting(notes)


def _labels(settings: CellsSettings, ids: tuple[str, ...]) -> tuple[Labels, tuple[str, ...]]:
    if not settings.labels:
        return {}, ()
    return match_labels(read_labels(settings.labels, ids), ids, settings.labels)


def _components(analysed: Expression, settings: CellsSettings) -> Components:
    check_fits_in_memory(analysed.values.shape, settings)
    with progress("Testing components") as advance:
        components = tasks.find_components(
            analysed.values,
            scale=settings.scale,
            cap=settings.scale_cap,
            count=settings.components,
            nreplicate=settings.nreplicate,
            proportion=settings.proportion,
            seed=settings.seed,
            threads=settings.threads,
            progress=advance,
        )
    return replace(
        components,
        score_threshold=settings.score_threshold,
        significativity=settings.significativity,
    )


def _cluster_and_map(
    points: Floats, analysed: Expression, settings: CellsSettings
) -> tuple[list[Clustering], Floats]:
    # Lists of 2k leave each cell enough neighbours in any subsample.
    neighbours = {
        k: tasks.find_neighbours(
            points,
            max(2 * k, tsne.NEIGHBOURS),
            candidates=k * settings.k_scale,
            threads=settings.threads,
        )
        for k in settings.k
    }
    places = tasks.map_cells.submit(points, neighbours[min(settings.k)].nearest)
    unlogged = analysed.unlogged()
    sweeps = [
        tasks.cluster_at_resolutions.spread(
            neighbours[k],
            unlogged,
            k=k,
            algorithm=algorithm,
            resolutions=settings.resolution,
            seed=settings.seed,
            threads=settings.threads,
        )
        for k, algorithm in product(settings.k, settings.algorithm)
    ]
    with progress("Clustering") as advance:
        clusterings = list(chain.from_iterable(gather(sweeps, advance)))
    # Whoever names one resolution gets just that clustering.
    if len(settings.resolution) > 1:
        best = recommend(clusterings)
        if refined := tasks.refine(
            best, neighbours[best.k], unlogged, seed=settings.seed, threads=settings.threads
        ):
            clusterings.append(refined)
    return clusterings, places.result()
