"""scanpy's standard recipe, as its tutorial runs it: `python scanpy_recipe.py TENX_FOLDER OUT`."""

import sys
from pathlib import Path

import scanpy as sc


def cluster(data):
    sc.pp.filter_cells(data, min_genes=200)
    sc.pp.filter_genes(data, min_cells=3)
    sc.pp.normalize_total(data)
    sc.pp.log1p(data)
    sc.pp.highly_variable_genes(data, n_top_genes=2000)
    sc.tl.pca(data)
    sc.pp.neighbors(data)
    sc.tl.leiden(data, flavor="igraph", n_iterations=2)
    return data


if __name__ == "__main__":
    data = cluster(sc.read_10x_mtx(sys.argv[1]))
    sc.tl.umap(data)
    sc.tl.rank_genes_groups(data, "leiden", method="wilcoxon")
    data.obs["leiden"].to_csv(Path(sys.argv[2]), sep="\t")
