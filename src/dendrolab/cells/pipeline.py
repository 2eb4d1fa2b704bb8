"""The steps from counts to clusters, in the order that the flow and the library both run them."""

from dataclasses import replace
from itertools import chain, product

from dendrolab.cells import tsne
from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.checks import cautions, check_cell_count, check_fits_in_memory
from dendrolab.cells.components import Components, find_components
from dendrolab.cells.counts import Counts
from dendrolab.cells.expression import Expression, express
from dendrolab.cells.markers import find_markers
from dendrolab.cells.neighbours import Neighbours, find_neighbours
from dendrolab.cells.refinement import refine
from dendrolab.cells.report.figures import component_heatmaps, jackstraw_plot, mean_dispersion_plot
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.stability import Clustering, cluster_at_resolutions, recommend
from dendrolab.cells.variable_genes import select_genes
from dendrolab.core.dataset import Labels
from dendrolab.core.steps import Steps, gather
from dendrolab.io.labels import match_labels, read_labels


def analyse(name: str, counts: Counts, settings: CellsSettings, steps: Steps) -> CellsAnalysis:
    """One PCA, then a clustering for each resolution, k and algorithm."""
    check_cell_count(len(counts.cells), max(settings.k))
    labels, label_notes = _labels(settings, counts.cells.ids)
    expression = steps.run(
        express,
        counts,
        normalize=settings.normalize,
        detection_threshold=settings.detection_threshold,
        ncells=settings.ncells,
    )
    selection = steps.run(select_genes, expression, settings)
    analysed = expression.take(selection.chosen).varying()
    components = _components(analysed, settings, steps)

    symbols = [counts.symbols[gene] for gene in analysed.genes]
    drawings = {
        "mean_dispersion": steps.submit(mean_dispersion_plot, selection, counts.symbols),
        "jackstraw": steps.submit(jackstraw_plot, components),
        "heatmaps": steps.submit(component_heatmaps, components, analysed.values, symbols),
    }
    # Lists of 2k leave each cell enough neighbours in any subsample.
    neighbours = {
        k: steps.run(
            find_neighbours,
            components.kept,
            max(2 * k, tsne.NEIGHBOURS),
            candidates=k * settings.k_scale,
            threads=settings.threads,
        )
        for k in settings.k
    }
    places = steps.submit(tsne.tsne, components.kept, neighbours[min(settings.k)].nearest)
    clusterings = _clusterings(neighbours, analysed, settings, steps)
    best = recommend(clusterings)
    return CellsAnalysis(
        name=name,
        counts=counts,
        selection=selection,
        components=components,
        clusterings=clusterings,
        best=best,
        markers=steps.run(find_markers, expression, best.clusters),
        tsne=places,
        drawings=drawings,
        labels=labels,
        notes=(*cautions(settings, selection, components, best), *label_notes),
    )


def _labels(settings: CellsSettings, ids: tuple[str, ...]) -> tuple[Labels, tuple[str, ...]]:
    if not settings.labels:
        return {}, ()
    return match_labels(read_labels(settings.labels, ids), ids, settings.labels)


def _components(analysed: Expression, settings: CellsSettings, steps: Steps) -> Components:
    check_fits_in_memory(analysed.values.shape, settings)
    with steps.progress("Testing components") as advance:
        components = steps.run(
            find_components,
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


def _clusterings(
    neighbours: dict[int, Neighbours], analysed: Expression, settings: CellsSettings, steps: Steps
) -> list[Clustering]:
    unlogged = analysed.unlogged()
    sweeps = [
        steps.spread(
            cluster_at_resolutions,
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
    with steps.progress("Clustering") as advance:
        clusterings = list(chain.from_iterable(gather(sweeps, advance)))
    # Whoever names one resolution gets just that clustering.
    if len(settings.resolution) > 1:
        best = recommend(clusterings)
        if refined := steps.run(
            refine, best, neighbours[best.k], unlogged, seed=settings.seed, threads=settings.threads
        ):
            clusterings.append(refined)
    return clusterings
