"""How well the defaults find known cell types, against scanpy's recipe with its own defaults.

No threshold was fitted to these tissues' seeds. scanpy is also shown at the best of three
resolutions for each set, which takes the labels to know.
"""

import numpy as np
import pandas as pd
import scanpy as sc
from scipy.sparse import csr_matrix

from benchmarks.harness import public_data
from benchmarks.scanpy_recipe import cluster
from dendrolab import cluster_cells
from dendrolab.cells.readers.counts import read_counts
from dendrolab.validate.agreement import adjusted_rand
from tests.simulated_cells import simulate_tissue


def measure():
    for name in ("pbmc3k", "mixology_celseq2", "mixology_dropseq"):
        folder = public_data(f"expression/{name}")
        truth = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)["label"]
        yield {"Set": name} | _scores(read_counts(folder), truth)
    tissues = pd.DataFrame(
        _scores(counts, pd.Series(counts.cells.columns["population"], counts.cells.ids))
        for counts in map(simulate_tissue, range(100, 120))
    )
    yield {"Set": "20 simulated tissues, mean"} | tissues.mean().to_dict()
    yield {"Set": "20 simulated tissues, least"} | tissues.min().to_dict()


def _scores(counts, truth):
    def score(clusters):
        return adjusted_rand(truth, clusters.astype(int).reindex(truth.index, fill_value=-1))

    ours = cluster_cells(counts)["Clusters"]
    # Given SciPy's newer csr_array, scanpy 1.11 fills all memory.
    data = cluster(
        sc.AnnData(csr_matrix(counts.matrix.T), pd.DataFrame(index=list(counts.cells.ids)))
    )
    theirs = [score(data.obs["leiden"])]
    for resolution in (0.5, 0.25):
        sc.tl.leiden(data, flavor="igraph", n_iterations=2, resolution=resolution)
        theirs.append(score(data.obs["leiden"]))
    return {
        "Known groups": truth.nunique(),
        "Clusters": ours.max(),
        "dendrolab": score(ours),
        "scanpy": theirs[0],
        "scanpy at its best": np.max(theirs),
    }
