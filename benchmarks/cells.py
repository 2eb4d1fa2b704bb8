"""Single-cell clustering against Seurat, and the memory that 50,000 cells take.

Both programs analyse pbmc3k with the same settings: genes by dispersion, 30 components, 100
jackstraw replicates, k = 30, SLM at 0.8, t-SNE, silhouettes and the plots (seurat.R). Seurat runs
20 of the replicates, and the time of that step is multiplied by five. Our jackstraw's time includes
the PCA. Our command starts Prefect and MLflow in a workspace that exists, recomputes every step,
and also measures stability, finds markers and writes the report. With its defaults it analyses
more genes and sweeps eight resolutions, against the same Seurat run.

The large set is simulated: 50,000 cells of ten populations, 10,000 genes, 3,000 counts a cell.
"""

import csv
import tempfile
import time
from pathlib import Path

from benchmarks.harness import DENDROLAB, comparison, peak_gib, public_data, run, seconds
from dendrolab.cells.components import principal_components
from dendrolab.cells.expression import express, standardise
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.variable_genes import select_genes
from tests.simulated_cells import simulate_counts, write_tenx

AS_SEURAT = {"low_mean": 0.01, "high_mean": 5, "var": 1, "resolution": 0.8}
PEER = "Seurat (20 of 100 replicates, scaled)"
POPULATIONS = (15_000, 12_000, 8_000, 6_000, 4_000, 2_500, 1_500, 600, 300, 100)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from _against_seurat(Path(folder))
        yield _large(Path(folder))


def _against_seurat(folder):
    pbmc = public_data("expression/pbmc3k")
    start = time.perf_counter()
    sampled = float(run("Rscript", Path(__file__).with_name("seurat.R"), pbmc, folder, 20))
    whole = time.perf_counter() - start + 4 * sampled

    expression = express(read_counts(pbmc))
    chosen = select_genes(expression, CellsSettings(input=pbmc, **AS_SEURAT)).chosen
    scaled = standardise(expression.values[chosen], cap=10)
    ours = seconds(lambda: principal_components(scaled))
    yield comparison("Jackstraw on pbmc3k", PEER, 5 * sampled, ours)

    def command(*options):
        return seconds(lambda: run(*DENDROLAB, "cells", pbmc, "--force", *options, cwd=folder))

    same = [f"--{name}={value}" for name, value in AS_SEURAT.items()]
    command(*same, "--nreplicate=20")  # Makes the workspace and compiles the kernels.
    yield comparison("Whole command on pbmc3k, same settings", PEER, whole, command(*same))
    yield comparison("Whole command on pbmc3k, our defaults", PEER, whole, command())


def _large(folder):
    cells = write_tenx(simulate_counts(POPULATIONS, genes=10_000, depth=3_000), folder / "large")
    start = time.perf_counter()
    peak = peak_gib(*DENDROLAB, "cells", cells, "--labels", cells / "labels.tsv", cwd=folder)
    elapsed = time.perf_counter() - start
    with next(folder.glob("results/*/sweep.tsv")).open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        best = next(row for row in rows if row["recommended"] == "TRUE")
    return {
        "Job": "50,000 simulated cells, defaults",
        "dendrolab (s)": elapsed,
        "Peak memory (GiB)": peak,
        "Clusters (of 10)": int(best["clusters"]),
        "Adjusted Rand index": float(best["ari.population"]),
    }
