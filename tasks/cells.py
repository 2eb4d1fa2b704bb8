"""The tasks of single-cell clustering. Each takes only what shapes its result, so that a change
to the clustering's settings finds the components and the map in the cache.
"""

from dendrolab.cells import (
    batches,
    components,
    doublets,
    expression,
    markers,
    neighbours,
    pipeline,
    sweep,
    tsne,
    variable_genes,
)
from dendrolab.cells.report import diagnostics, files
from dendrolab.tasks.decorators import cached_task, plain_task
from dendrolab.validate import silhouette

read_cells = plain_task(pipeline.read_cells)
express = plain_task(expression.express)
select_genes = plain_task(variable_genes.select_genes)
find_components = cached_task(components.find_components)
score_doublets = cached_task(doublets.doublet_scores)
correct_batches = cached_task(batches.embeddings)
find_neighbours = cached_task(neighbours.find_neighbours)
cluster_at_resolutions = cached_task(sweep.cluster_at_resolutions)
measure_silhouettes = cached_task(silhouette.silhouettes_from_points)
map_cells = cached_task(tsne.tsne)
find_markers = plain_task(markers.find_markers)
draw_quality = plain_task(diagnostics.quality_plot)
draw_genes = cached_task(diagnostics.mean_dispersion_plot)
draw_jackstraw = cached_task(diagnostics.jackstraw_plot)
draw_heatmaps = cached_task(diagnostics.component_heatmaps)
write_report = plain_task(files.result_files)
