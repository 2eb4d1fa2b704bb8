"""What stops an analysis before the work, and what its reader should be told after."""

from collections.abc import Iterator, Sequence

from dendrolab.cells.batches import Embedding
from dendrolab.cells.components import Components
from dendrolab.cells.counts import Counts
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.sweep import Clustering
from dendrolab.cells.variable_genes import Selection
from dendrolab.core.limits import check_memory
from dendrolab.errors import InputError, name_some
from dendrolab.parallel import thread_count

_LEAST_SUPPORT = 0.7


def check_cell_count(cells: int, k: int) -> None:
    """Refuse a set in which every cell would be every other's neighbour."""
    if cells <= k:
        raise InputError(
            f"too few cells for k = {k}: there are {cells}, and k must be smaller than that, "
            "ideally no larger than the smallest group to be found"
        )


def check_fits_in_memory(shape: tuple[int, int], settings: CellsSettings) -> None:
    """Refuse a PCA whose dense matrices, and each thread's copies, would not fit."""
    genes, cells = shape
    threads = thread_count(settings.threads)
    scaled = genes * cells * (2 + 3 * threads * settings.proportion)
    products = min(genes, cells) ** 2 * (1 + 2 * threads)
    check_memory(
        f"a PCA of {genes:,} genes in {cells:,} cells",
        4 * (scaled + products),
        "select fewer genes with hvg_method and var, or use fewer threads",
    )


def cautions(
    settings: CellsSettings,
    counts: Counts,
    selection: Selection,
    components: Components,
    embeddings: Sequence[Embedding],
    best: Clustering,
) -> Iterator[str]:
    """Sentences on what was assumed, or limits trust in the result."""
    wanted_spikes = settings.hvg_method == "scran" and settings.use_spike
    if wanted_spikes and selection.variability and not selection.variability.trend_on_spikes:
        yield "There are too few spike-ins for a trend, so it was fitted on the genes."
    if not components.significant:
        yield "No component is significant; the first two were used, and may be noise."
    if components.significant == settings.components:
        yield f"All {settings.components} components are significant; raise --components for more."
    if 3 * best.k > len(best.clusters):
        yield f"k = {best.k} is over a third of the cells, which can hide groups; try a lower --k."
    if unmatched := [counts.sample_names[sample] for one in embeddings for sample in one.unmatched]:
        yield (
            f"No population of {name_some(unmatched)} is clearly in another sample too, so its "
            "cells were not moved; if they are the same cells, pass --batch-correction on."
        )
    if best.weak_borders:
        yield (
            "Some of these clusters differ in hardly any gene, or cut through one population: "
            "a lower resolution may suit these cells better."
        )
    elif best.stability < _LEAST_SUPPORT:
        yield "Subsets of the cells often give other clusters than these; see each one's support."
