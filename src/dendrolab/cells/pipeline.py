"""The steps from counts to clusters, in the order that the flow and the library both run them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, product
from typing import Any

from scipy.sparse import csr_array

from dendrolab.cells import tsne
from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.batches import Embedding, embeddings
from dendrolab.cells.checks import cautions, check_cell_count, check_fits_in_memory
from dendrolab.cells.components import Components, find_components
from dendrolab.cells.counts import Counts
from dendrolab.cells.doublets import doublet_scores
from dendrolab.cells.expression import Expression, express
from dendrolab.cells.markers import find_markers
from dendrolab.cells.neighbours import Neighbours, find_neighbours
from dendrolab.cells.quality import Quality, screen
from dendrolab.cells.readers.marker_list import read_marker_list
from dendrolab.cells.readers.samples import read_samples
from dendrolab.cells.report.diagnostics import (
    component_heatmaps,
    jackstraw_plot,
    mean_dispersion_plot,
    quality_plot,
)
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.sweep import Clustering, cluster_at_resolutions, recommend
from dendrolab.cells.variable_genes import select_genes
from dendrolab.core.dataset import Labels
from dendrolab.core.steps import Steps, gather
from dendrolab.io.held import held_labels
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.validate.silhouette import silhouettes_from_points


def title(sources: Mapping[str, Any]) -> str:
    """What a result and its folder are called."""
    first, *others = sources
    return "+".join(sources) if len(others) < 3 else f"{first}+{len(others)}_more"


def read_cells(sources: Mapping[str, Any], settings: CellsSettings) -> tuple[Counts, Quality]:
    """Reading and screening are one step, so that the counts set aside are freed at once."""
    return screen(read_samples(sources, settings), filter_cells=settings.filter_cells)


def analyse(
    sources: Mapping[str, Any], settings: CellsSettings, steps: Steps, labels: Any = None
) -> CellsAnalysis:
    """One PCA of the samples in `sources`, then a clustering for each combination of settings.

    `labels` that are held in memory take the place of the settings' file.
    """
    counts, quality = steps.run(read_cells, sources, settings)
    check_cell_count(len(counts.cells), max(settings.k))
    known, label_notes = _labels(labels, settings, quality)
    types, type_notes = read_marker_list(settings.markers, counts) if settings.markers else ({}, ())
    drawings = {"quality": steps.submit(quality_plot, quality)} if settings.filter_cells else {}
    expression = steps.run(
        express,
        counts,
        normalize=settings.normalize,
        detection_threshold=settings.detection_threshold,
        ncells=settings.ncells,
    )
    selection = steps.run(select_genes, expression, settings)
    drawings["mean_dispersion"] = steps.submit(mean_dispersion_plot, selection, counts.symbols)
    analysed = expression.take(selection.chosen).varying()
    components = _components(analysed, settings, steps)
    symbols = [counts.symbols[gene] for gene in analysed.genes]
    drawings["jackstraw"] = steps.submit(jackstraw_plot, components)
    drawings["heatmaps"] = steps.submit(component_heatmaps, components, analysed.values, symbols)

    doublets = None
    if settings.filter_cells and not counts.looks_logged:
        doublets = steps.run(
            doublet_scores,
            analysed,
            quality.totals[quality.kept],
            counts.samples,
            components,
            scale=settings.scale,
            cap=settings.scale_cap,
            seed=settings.seed,
            threads=settings.threads,
        )
    unlogged = analysed.unlogged() * expression.to_library_size()
    used, *others = _embeddings(components, unlogged, counts, settings, steps)
    neighbours = _neighbours(used, settings, steps)
    places = steps.submit(tsne.tsne, used.points, neighbours[min(settings.k)].nearest)
    clusterings = _clusterings(
        used, neighbours, used.levelled(unlogged, counts.samples), settings, steps
    )
    best = recommend(clusterings)
    for other in others:
        lists = _neighbours(other, settings, steps)
        clusterings += _clusterings(
            other, lists, other.levelled(unlogged, counts.samples), settings, steps
        )
    profiles = steps.run(find_markers, expression, best.clusters)
    warnings = cautions(settings, counts, selection, components, [used, *others], best)
    return CellsAnalysis(
        name=title(sources),
        settings=settings,
        quality=quality,
        counts=counts,
        expression=expression,
        selection=selection,
        components=components,
        doublet_scores=doublets,
        embeddings={one.corrected: one for one in (used, *others)},
        clusterings=clusterings,
        best=best,
        profiles=profiles,
        types=profiles.suggested_types(types) if types else None,
        silhouettes=steps.submit(
            silhouettes_from_points, used.points, best.clusters, threads=settings.threads
        ),
        tsne=places,
        drawings=drawings,
        labels=known,
        notes=(*counts.notes, *warnings, *label_notes, *type_notes),
    )


def _labels(held: Any, settings: CellsSettings, quality: Quality) -> tuple[Labels, tuple[str, ...]]:
    ids = quality.barcodes.ids
    if held is not None:
        return match_labels(held_labels(held, ids), ids, "the labels")
    if settings.labels:
        return match_labels(read_labels(settings.labels, ids), ids, settings.labels)
    return {}, ()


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


def _embeddings(
    components: Components,
    unlogged: csr_array,
    counts: Counts,
    settings: CellsSettings,
    steps: Steps,
) -> list[Embedding]:
    """Those to sweep, the one to recommend from first."""
    if len(counts.sample_names) < 2:
        return [Embedding(components.kept)]
    plain, corrected = steps.run(
        embeddings,
        components.kept,
        unlogged,
        counts.samples,
        force=settings.batch_correction == "on",
        seed=settings.seed,
        threads=settings.threads,
    )
    if settings.batch_correction == "auto":
        return [corrected, plain] if corrected.improves_on(plain) else [plain, corrected]
    return [corrected if settings.batch_correction == "on" else plain]


def _neighbours(
    embedding: Embedding, settings: CellsSettings, steps: Steps
) -> dict[int, Neighbours]:
    # Lists of 2k leave each cell enough neighbours in any subset.
    return {
        k: steps.run(
            find_neighbours,
            embedding.points,
            max(2 * k, tsne.NEIGHBOURS),
            candidates=k * settings.k_scale,
            threads=settings.threads,
        )
        for k in settings.k
    }


def _clusterings(
    embedding: Embedding,
    neighbours: dict[int, Neighbours],
    unlogged: csr_array,
    settings: CellsSettings,
    steps: Steps,
) -> list[Clustering]:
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
        runs = chain.from_iterable(gather(sweeps, advance))
    return [replace(run, corrected=embedding.corrected) for run in runs]
