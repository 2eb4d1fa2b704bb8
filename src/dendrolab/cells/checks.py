"""What stops an analysis before the work, and what its reader should be told after."""

from collections.abc import Iterator

from dendrolab.cells.components import Components
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.stability import Clustering
from dendrolab.cells.variable_genes import Selection
from dendrolab.core.limits import check_memory
from dendrolab.errors import InputError
from dendrolab.parallel import thread_count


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
    settings: CellsSettings, selection: Selection, components: Components, best: Clustering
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
    if best.count > 1 and not best.is_plausible:
        yield (
            "These clusters are unstable, or some differ in hardly any gene: "
            "a lower resolution may suit these cells better."
        )
