"""Trees against R's own: stored ones for real data, and fresh ones for matrices full of ties."""

import subprocess

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from dendrolab import agnes, diana, hclust
from dendrolab.cluster.registry import LINKAGES
from support import program, public_data

STUDY = {"abc": "ABC_fam", "h1": "H1_seqs", "cytc": "citocromeC_fam"}
METHODS = [(name, linkage) for linkage in LINKAGES for name in ("hclust", "agnes")]
METHODS.append(("diana", "none"))

# Doubles travel as bytes: a last digit lost in text would change which pairs tie.
R_TREES = """
for (path in commandArgs(trailingOnly = TRUE)) {
  values <- readBin(path, "double", file.size(path) / 8)
  d <- structure(values, Size = (1 + sqrt(1 + 8 * length(values))) / 2, class = "dist")
  fits <- list()
  for (m in c("ward", "complete", "single", "average", "weighted")) {
    first <- hclust(d, switch(m, ward = "ward.D2", weighted = "mcquitty", m))
    fits <- c(fits, list(first, cluster::agnes(d, method = m)))
  }
  trees <- lapply(c(fits, list(cluster::diana(d))), as.hclust)
  rows <- lapply(trees, function(tree) cbind(tree$merge, tree$height))
  writeBin(as.double(t(do.call(rbind, rows))), paste0(path, ".merges"))
  writeBin(as.double(sapply(trees, cutree, k = 3)), paste0(path, ".cuts"))
}
"""


def build(d, algorithm, linkage):
    if algorithm == "diana":
        return diana(d)
    return {"hclust": hclust, "agnes": agnes}[algorithm](d, linkage)


def assert_same_merges(tree, merges, message):
    nodes = np.where(merges[:, :2] < 0, -merges[:, :2], merges[:, :2] + len(tree)) - 1
    np.testing.assert_array_equal(tree.children, np.sort(nodes, axis=1), message)
    np.testing.assert_allclose(tree.heights, merges[:, 2], rtol=0, atol=1e-9, err_msg=message)


def assert_matches_reference(d, prefix):
    merges = np.loadtxt(f"{prefix}.merges.tsv", dtype=str, skiprows=1)
    coefficients = np.loadtxt(f"{prefix}.coefficients.tsv", dtype=str, skiprows=1)
    assert len(coefficients) == 9
    for algorithm, linkage, coefficient, *_ in coefficients:
        tree = build(d, algorithm, linkage)
        rows = merges[(merges[:, 0] == algorithm) & (merges[:, 1] == linkage), 2:].astype(float)
        assert_same_merges(tree, rows, f"{algorithm} {linkage}")
        expected = float(coefficient.replace("NA", "nan"))
        assert tree.coefficient == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("name", STUDY)
def test_the_studys_trees_and_coefficients(name):
    path = public_data(f"study/matrices/{STUDY[name]}_dist_matrix.tsv")
    square = np.loadtxt(path, skiprows=1, usecols=range(1, 101), delimiter="\t")
    d = squareform(square.T, checks=False)
    assert_matches_reference(d, public_data(f"study/reference/{name}"))


def test_a_tied_matrix_against_the_reference_script(tmp_path):
    d = np.random.default_rng(0).integers(1, 8, 60 * 59 // 2) / 10
    lines = ["\t".join(map(str, ["id", *range(60)]))]
    lines += ["\t".join(map(str, [item, *row])) for item, row in enumerate(squareform(d))]
    (tmp_path / "d.tsv").write_text("\n".join(lines) + "\n")
    script = public_data("../tools/r_reference.R")
    subprocess.run([program("Rscript"), script, "d.tsv", "r"], cwd=tmp_path, check=True)
    assert_matches_reference(d, tmp_path / "r")


def tied_matrices(rng, items):
    pairs = items * (items - 1) // 2
    yield rng.integers(0, 3, pairs)
    yield rng.integers(1, 10, pairs) / 10
    yield (rng.integers(1, 30, pairs) / 7).astype(np.float32)
    yield np.full(pairs, 0.7)
    yield np.where(rng.random(pairs) < 0.06, rng.random(pairs), 1)
    yield np.where(rng.random(pairs) < 2 / items, 0.1, 0.7)
    yield pdist(rng.integers(0, 4, (items, 3)))
    yield pdist(rng.integers(0, 2, (items, 11)), "hamming")
    yield pdist(rng.random((items // 4 + 1, 2))[rng.integers(0, items // 4 + 1, items)])
    yield 0.3 + rng.integers(0, 3, pairs) * 2.0**-54


def test_matrices_full_of_ties(tmp_path):
    rng = np.random.default_rng(1)
    sizes = [3, 4, 5, 8, 13, 21, 34, 55, 89, 144, 233]
    matrices = [d for items in sizes for d in tied_matrices(rng, items)]
    paths = [tmp_path / str(number) for number in range(len(matrices))]
    for path, d in zip(paths, matrices, strict=True):
        d.astype(np.float64).tofile(path)
    (tmp_path / "trees.R").write_text(R_TREES)
    subprocess.run([program("Rscript"), tmp_path / "trees.R", *paths], check=True)
    for path, d in zip(paths, matrices, strict=True):
        merges = np.fromfile(f"{path}.merges").reshape(len(METHODS), -1, 3)
        cuts = np.fromfile(f"{path}.cuts").reshape(len(METHODS), -1)
        for method, expected, cut in zip(METHODS, merges, cuts, strict=True):
            tree = build(d, *method)
            assert_same_merges(tree, expected, f"matrix {path.name}, {method}")
            np.testing.assert_array_equal(tree.cut(3), cut)
