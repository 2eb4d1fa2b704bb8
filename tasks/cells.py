"""The tasks of single-cell clustering. Each takes only what shapes its result, so that a change
to the clustering's settings finds the components and the map in the cache.
"""

from dendrolab.cells import (
    components,
    expression,
    markers,
    neighbours,
    refinement,
    stability,
    tsne,
    variable_genes,
)
from dendrolab.cells.readers import counts
from dendrolab.cells.report import figures as cells_figures
from dendrolab.cells.report import files as cells
from dendrolab.tasks.decorators import cached_task, plain_task

read_counts = plain_task(counts.read_counts)
express = plain_task(expression.express)
select_genes = plain_task(variable_genes.select_genes)
find_components = cached_task(components.find_components)
find_neighbours = cached_task(neighbours.find_neighbours)
cluster_at_resolutions = cached_task(stability.cluster_at_resolutions)
refine = cached_task(refinement.refine)
map_cells = cached_task(tsne.tsne)
find_markers = plain_task(markers.find_markers)
draw_genes = cached_task(cells_figures.mean_dispersion_plot)
draw_jackstraw = cached_task(cells_figures.jackstraw_plot)
draw_heatmaps = cached_task(cells_figures.component_heatmaps)
write_report = plain_task(cells.result_files)
