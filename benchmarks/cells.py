"""Single-cell clustering against scanpy's standard recipe, and the jackstraw against Seurat's.

scanpy selects 2,000 genes and runs PCA, Leiden, UMAP and markers (scanpy_recipe.py), and draws
nothing. Our command has its defaults: it starts Prefect and MLflow in a workspace that exists,
recomputes every step and writes the report. Both have run once before, so their kernels are cached.

Seurat runs 20 of its 100 jackstraw replicates, and that time is multiplied by five (seurat.R).
Our jackstraw's time includes the PCA.

The large set is simulated: 50,000 cells of ten populations, 10,000 genes, 3,000 counts a cell.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import DENDROLAB, comparison, peak_gib, public_data, run, seconds
from dendrolab.cells.components import principal_components
from dendrolab.cells.expression import express, standardise
from dendrolab.cells.neighbours import find_neighbours
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.tsne import NEIGHBOURS, tsne
from dendrolab.cells.variable_genes import select_genes
from dendrolab.validate.agreement import adjusted_rand
from tests.simulated_cells import simulate_counts, write_tenx

HERE = Path(__file__).parent
POPULATIONS = (15_000, 12_000, 8_000, 6_000, 4_000, 2_500, 1_500, 600, 300, 100)


def measure():
    pbmc = public_data("expression/pbmc3k")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _against_scanpy("Warming up", pbmc, folder)
        yield _against_scanpy("pbmc3k", pbmc, folder)
        run(sys.executable, "-m", "benchmarks.cells", folder / "large")
        yield _against_scanpy("50,000 simulated cells", folder / "large", folder)
        yield from _against_tsne_libraries(folder / "results/pbmc3k/embedding.tsv")
    yield _against_seurat(pbmc)


def _against_scanpy(job, cells, folder):
    def measured(table, column, *command):
        start = time.perf_counter()
        peak = peak_gib(*command, cwd=folder)
        elapsed = time.perf_counter() - start
        found, truth = (
            pd.read_csv(path, sep="\t", index_col=0) for path in (table, cells / "labels.tsv")
        )
        return elapsed, peak, adjusted_rand(truth.iloc[:, 0], found[column][truth.index])

    table, out = folder / "leiden.tsv", folder / "results" / cells.name
    theirs = measured(table, "leiden", sys.executable, HERE / "scanpy_recipe.py", cells, table)
    ours = measured(out / "cells.tsv", "Clusters", *DENDROLAB, "cells", cells, "--force")
    return comparison(job, "scanpy", theirs[0], ours[0]) | {
        "Peer (GiB)": theirs[1],
        "dendrolab (GiB)": ours[1],
        "Peer's ARI": theirs[2],
        "dendrolab's ARI": ours[2],
    }


def _against_tsne_libraries(embedding):
    import openTSNE
    from sklearn.manifold import TSNE

    points = pd.read_csv(embedding, sep="\t").filter(like="PC_").to_numpy()
    with threadpool_limits(1):
        ours = seconds(
            lambda: tsne(points, find_neighbours(points, NEIGHBOURS, threads=1).nearest), 2
        )
        for peer, fit in (("scikit-learn", TSNE().fit), ("openTSNE", openTSNE.TSNE().fit)):
            yield comparison("t-SNE of pbmc3k, one core", peer, seconds(partial(fit, points)), ours)


def _against_seurat(pbmc):
    sampled = float(run("Rscript", HERE / "seurat.R", pbmc, 20))
    expression = express(read_counts(pbmc))
    settings = CellsSettings(input=pbmc, low_mean=0.01, high_mean=5, var=1)
    scaled = standardise(expression.values[select_genes(expression, settings).chosen], cap=10)
    ours = seconds(lambda: principal_components(scaled))
    return comparison("Jackstraw on pbmc3k", "Seurat", 5 * sampled, ours)


if __name__ == "__main__":
    # In a process of its own, since a child's peak memory starts from its parent's.
    large = write_tenx(simulate_counts(POPULATIONS, genes=10_000, depth=3_000), Path(sys.argv[1]))
    # scanpy reads plain files only in the form of Cell Ranger 2.
    names = (large / "features.tsv").read_text().split()
    (large / "genes.tsv").write_text("".join(f"{name}\t{name}\n" for name in names))
