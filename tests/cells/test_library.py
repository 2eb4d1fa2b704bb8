"""`cluster_cells` and `analyse_cells`, on everything that people hold."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_matrix
from simulated_cells import in_batches, simulate_counts, write_tenx

from dendrolab import analyse_cells, cluster_cells
from dendrolab.errors import InputError
from dendrolab.validate.agreement import adjusted_rand

COUNTS = simulate_counts([70, 50, 40], genes=400, fold=6)
QUICK = {"nreplicate": 10, "k": 15}


def frame(counts=COUNTS):
    return pd.DataFrame(counts.matrix.toarray(), list(counts.genes.ids), list(counts.cells.ids))


def as_anndata(table, **options):
    return pytest.importorskip("anndata").AnnData(table.T, **options)


@pytest.fixture(scope="module")
def from_path(tmp_path_factory):
    return cluster_cells(write_tenx(COUNTS, tmp_path_factory.mktemp("cells")), **QUICK)


@pytest.mark.parametrize(
    "held",
    [lambda table: table, lambda table: table.T, np.array, csc_matrix, as_anndata],
    ids=["frame", "turned", "array", "sparse", "anndata"],
)
def test_every_form_gives_the_table_of_the_file(from_path, held):
    table = frame()
    found = cluster_cells(held(table), **QUICK)
    assert adjusted_rand(COUNTS.cells.columns["population"], found["Clusters"]) == 1
    assert (
        found.drop(columns="Sample")
        .set_axis(from_path.index)
        .equals(from_path.drop(columns="Sample"))
    )
    assert table.equals(frame())


def test_a_dict_of_samples_equals_a_batch_column():
    first, second = map(frame, in_batches(simulate_counts([150, 110], genes=600), ["01", "01"]))
    apart = cluster_cells({"a": first, "b": second}, **QUICK)
    both = as_anndata(first.join(second))
    both.obs["donor"] = apart["Sample"]
    together = cluster_cells(both, batch="donor", **QUICK)
    assert together[apart.columns].equals(apart)
    assert apart["Clusters"].value_counts().tolist() == [150, 110]


def test_the_inputs_own_columns_make_way_for_the_results():
    data = as_anndata(frame())
    data.obs["Doublet"] = "mine"
    assert set(cluster_cells(data, **QUICK)["Doublet_input"]) == {"mine"}


def test_scanpy_opens_the_result_and_so_do_we(tmp_path):
    scanpy = pytest.importorskip("scanpy")
    table = frame().assign(nothing=0)
    table.loc["rare"] = np.arange(161) == 0
    data = as_anndata(table.astype(float))
    data.obs["a/b"] = ["", "é"] * 80 + [""]
    found = analyse_cells(data, **QUICK)
    found.save(tmp_path)
    saved = scanpy.read_h5ad(tmp_path / "cells.h5ad")
    assert saved.obs["Clusters"].astype(int).to_dict() == found.cells["Clusters"][:160].to_dict()
    assert saved.obs["a_b"].count() == 80
    common = frame()[(frame() > 0).sum(axis=1) >= 3].T
    assert np.array_equal(saved.layers["counts"].toarray(), common)
    theirs = scanpy.AnnData(common)
    scanpy.pp.normalize_total(theirs, target_sum=10_000)
    assert saved.X.toarray() == pytest.approx(np.log1p(theirs.X), abs=1e-4)
    assert scanpy.pl.tsne(saved, color=["Clusters", "gene3"], show=False)
    again = cluster_cells(tmp_path / "cells.h5ad", **QUICK)
    assert again["Clusters"].equals(found.cells["Clusters"][:160])


@pytest.mark.parametrize(
    "text",
    [
        "cell type,gene\nbig,{0}\nsmall,{2}\nsmall,absent\n",
        "{0}\tbig\n{2}\tsmall\n",
        'Type;Markers\nbig;"{0}, absent"\nsmall;{2}\n',
        "big,absent,{0}\nsmall,{2}\n",
    ],
)
def test_markers_suggest_names_only_for_clusters_that_have_them(tmp_path, text):
    means = frame().T.groupby(np.array(COUNTS.cells.columns["population"])).mean()
    (tmp_path / "markers.txt").write_text(
        text.format(*(means / (means.sum() + 5)).idxmax(axis=1).str.upper())
    )
    found = cluster_cells(frame(), markers=tmp_path / "markers.txt", **QUICK)
    assert dict(zip(found["Clusters"], found["Cell_type"], strict=True)) == {
        1: "big",
        2: "",
        3: "small",
    }


def test_a_notebook_sees_the_answer_and_the_map():
    html = analyse_cells(frame(), **QUICK)._repr_html_()
    assert "3 clusters in 160 cells." in html
    assert "data:image/png" in html


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (frame().assign(symbol="x"), {}, "table of numbers"),
        (np.arange(5), {}, "table of numbers"),
        (frame() - 1, {}, "cannot be negative"),
        ({}, {}, "needs at least one"),
        (frame(), {"out": "here"}, r"use \.save"),
        (frame(), {"resolutoin": 1}, "no setting 'resolutoin'"),
    ],
)
def test_faults_are_named(counts, options, message):
    with pytest.raises(InputError, match=message):
        cluster_cells(counts, **options)


@pytest.mark.slow
def test_no_service_is_loaded_and_nothing_written(tmp_path):
    script = (
        "import sys, numpy, dendrolab\n"
        "dendrolab.cluster_cells(numpy.random.poisson(2, (99, 50)), cells_in='columns')\n"
        "assert not {'prefect', 'mlflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())
