import pytest

from dendrolab.cells.components import principal_components
from dendrolab.cells.expression import express, standardise
from dendrolab.cells.neighbours import find_neighbours
from dendrolab.cells.refinement import refine
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.stability import cluster_at_resolutions, recommend
from dendrolab.cells.variable_genes import select_genes


@pytest.fixture(scope="session")
def recommended():
    """The flow's numerical steps under the default settings, with no service."""

    def analyse(counts, **options):
        settings = CellsSettings(input="unused", **options)
        expression = express(counts)
        analysed = expression.take(select_genes(expression, settings).chosen).varying()
        scaled = standardise(analysed.values, cap=settings.scale_cap)
        points = principal_components(scaled, nreplicate=settings.nreplicate).kept
        (k,), (algorithm,) = settings.k, settings.algorithm
        neighbours = find_neighbours(points, 2 * k, candidates=k * settings.k_scale)
        unlogged = analysed.unlogged()
        runs = cluster_at_resolutions(
            neighbours, unlogged, k=k, algorithm=algorithm, resolutions=settings.resolution
        )
        refined = refine(recommend(runs), neighbours, unlogged)
        return recommend([*runs, refined] if refined else runs)

    return analyse
