"""Every form of input gives the same counts, and every fault a message that names it."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csc_array, csr_array
from simulated_cells import simulate_counts

from dendrolab.cells.expression import express
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.readers.eoulsan_step import read_step
from dendrolab.cells.settings import CellsSettings
from dendrolab.errors import InputError
from dendrolab.io.tables import tsv_rows

VALUES = [[1, 0, 3], [0, 5, 2]]
GENES, CELLS = ("NA", "Gène"), ("007", "1e5", "c 3")
PORTS = {
    "matrix.tsv": '"007"\t"1e5"\t"c 3"\n"NA"\t1\t0\t3\n"Gène"\t0\t5\t2\n',
    "cells.tsv": '"SampleName"\t"Size_factors"\n'
    '"r3"\t"c 3"\t1.5\n"r1"\t"007"\t0.5\n"r2"\t"1e5"\t1\n',
    "genes.tsv": "Type\nGène\tspike\nNA\tother\n",
}
TENX = {
    "matrix.mtx": "%%MatrixMarket matrix coordinate integer general\n%\n"
    "2 3 4\n1 1 1\n2 2 5\n1 3 3\n2 3 2\n",
    "features.tsv": "NA\tTP53\tGene Expression\nGène\tTP53\tGene Expression\n",
    "barcodes.tsv": "007\n1e5\nc 3\n",
}


def write(folder, files, encode=str.encode, ending=""):
    for name, text in files.items():
        (folder / (name + ending)).write_bytes(encode(text))
    return folder


def assert_is_the_sample(counts):
    assert counts.matrix.toarray().tolist() == VALUES
    assert (counts.genes.ids, counts.cells.ids) == (GENES, CELLS)


@pytest.mark.parametrize("files", [PORTS, TENX], ids=["ports", "10x"])
@pytest.mark.parametrize(
    ("encode", "ending"),
    [
        (str.encode, ""),
        (lambda text: gzip.compress(text.encode()), ".gz"),
        (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), ""),
    ],
    ids=["plain", "gzip", "windows"],
)
def test_folders(tmp_path, files, encode, ending):
    assert_is_the_sample(read_counts(write(tmp_path, files, encode, ending)))


def test_ports_are_joined_by_name(tmp_path):
    counts = read_counts(write(tmp_path, PORTS))
    assert counts.size_factors.tolist() == [0.5, 1, 1.5]
    assert counts.cells.columns["column_1"] == ("r1", "r2", "r3")
    assert counts.spikes.tolist() == [False, True]


def test_a_table_alone_ignores_its_folder_but_takes_named_tables(tmp_path):
    matrix = write(tmp_path, PORTS) / "matrix.tsv"
    assert read_counts(matrix).size_factors is None
    write(tmp_path, {"mine.csv": "cell;Size_factors\n007;0,5\n1e5;1\nc 3;1,5\n"})
    assert read_counts(matrix, cells=tmp_path / "mine.csv").size_factors.tolist() == [0.5, 1, 1.5]


def test_a_spreadsheet_export_with_a_title(tmp_path):
    write(tmp_path, {"t.csv": "My counts\n\ngene;007;1e5;c 3\nNA;1,0;0;3\nGène;0;5;2\n"})
    assert_is_the_sample(read_counts(tmp_path / "t.csv"))


def test_a_table_with_a_row_per_barcode_is_turned_round(tmp_path):
    write(tmp_path, {"t.csv": ",a,b,c\nAAACATACAACCAC-1,1,0,3\nAAACATTGAGCTAC-1,0,5,2\n"})
    assert read_counts(tmp_path / "t.csv").genes.ids == ("a", "b", "c")


def test_old_10x_files_with_a_prefix(tmp_path):
    files = {"GSM1_" + name.replace("features", "genes"): text for name, text in TENX.items()}
    counts = read_counts(write(tmp_path, files))
    assert_is_the_sample(counts)
    assert counts.symbols == ("TP53", "TP53")


def test_a_table_with_a_column_per_gene_symbol_is_turned_round(tmp_path):
    write(tmp_path, {"t.csv": "cell,Actb,Myc\nA1,1,0\nA2,0,5\nA3,3,2\n"})
    assert read_counts(tmp_path / "t.csv").matrix.toarray().tolist() == VALUES


def test_the_positions_of_featurecounts_are_not_cells(tmp_path):
    text = (
        "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\t007\t1e5\tc 3\n"
        "NA\t1\t100\t900\t+\t801\t1\t0\t3\nGène\t2;2\t10;50\t20;70\t+;+\t32\t0\t5\t2\n"
    )
    counts = read_counts(write(tmp_path, {"matrix.txt": text}))
    assert_is_the_sample(counts)
    assert counts.genes.columns["Length"] == ("801", "32")


def test_tallies_of_unassigned_reads_are_not_genes(tmp_path):
    text = PORTS["matrix.tsv"] + "__no_feature\t900\t5\t70\nN_unmapped\t8\t800\t9\n"
    assert express(read_counts(write(tmp_path, {"matrix.tsv": text})), ncells=1).genes.size == 2


def test_repeated_gene_names_are_numbered_and_repeated_cells_refused(tmp_path):
    write(tmp_path, {"t.csv": ",a,b\nX,1,2\nX,3,4\nX.1,5,6\nX,7,8\n", "u.csv": ",a,a\nX,1,2\n"})
    assert read_counts(tmp_path / "t.csv").genes.ids == ("X", "X.2", "X.1", "X.3")
    assert read_counts(write(tmp_path, TENX | {"features.tsv": "X\nX\n"})).genes.ids == ("X", "X.1")
    with pytest.raises(InputError, match="duplicate"):
        read_counts(tmp_path / "u.csv")


def test_a_turned_matrix_in_cell_rangers_outs_with_spaces_in_its_barcodes(tmp_path):
    matrix = "%%MatrixMarket matrix coordinate integer general\n3 2 4\n1 1 1\n2 2 5\n3 1 3\n3 2 2\n"
    (inner := tmp_path / "filtered_feature_bc_matrix").mkdir()
    write(inner, TENX | {"matrix.mtx": matrix, "barcodes.tsv": "day 1\nday 2\nday 3\n"})
    counts = read_counts(tmp_path)
    assert (counts.matrix.toarray().tolist(), counts.cells.ids[2]) == (VALUES, "day 3")


@pytest.mark.parametrize("place", ["X", "layer", "raw"])
def test_h5ad(tmp_path, place):
    anndata = pytest.importorskip("anndata")
    values = np.array(VALUES, dtype=np.float32).T
    data = anndata.AnnData(
        csr_array(values) if place == "X" else np.log1p(values),
        obs=pd.DataFrame({"donor": pd.Categorical(["a", None, "a"])}, index=CELLS),
        var=pd.DataFrame({"feature_name": ["TP53", "MYC"]}, index=GENES),
        layers={"counts": values} if place == "layer" else None,
    )
    if place == "raw":
        data.raw = anndata.AnnData(values, obs=data.obs, var=data.var)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(tmp_path / "cells.h5ad")
    counts = read_counts(tmp_path / "cells.h5ad")
    assert_is_the_sample(counts)
    assert counts.cells.columns == {"donor": ("a", "", "a")}
    assert counts.symbols == ("TP53", "MYC")


@pytest.mark.parametrize("version", [2, 3])
def test_cell_rangers_h5_is_read_as_scanpy_reads_it(tmp_path, version):
    matrix, path = csc_array(VALUES), tmp_path / "filtered_feature_bc_matrix.h5"
    ids, symbols = np.array([b"G1", b"G2"]), np.array([b"TP53", b"GFP"])
    with h5py.File(path, "w") as file:
        group = file.create_group("matrix" if version == 3 else "hg19")
        group.update(
            data=matrix.data.astype(np.int32), indices=matrix.indices, indptr=matrix.indptr
        )
        group.update(shape=matrix.shape, barcodes=np.array(CELLS, dtype="S"))
        if version == 2:
            group.update(genes=ids, gene_names=symbols)
        else:
            kinds = np.array([b"Gene Expression", b"Custom"])
            group.create_group("features").update(id=ids, name=symbols, feature_type=kinds)
    counts = read_counts(tmp_path)
    theirs = pytest.importorskip("scanpy").read_10x_h5(path, gex_only=False)
    assert counts.matrix.toarray().tolist() == theirs.X.T.toarray().tolist() == VALUES
    assert (counts.symbols, counts.cells.ids) == (tuple(theirs.var_names), CELLS)
    assert counts.is_rna.tolist() == [True, version == 2]


def test_the_filtered_matrix_is_found_in_a_run_of_cell_ranger_2(tmp_path):
    for kind, files in (("filtered", TENX), ("raw", TENX | {"barcodes.tsv": "a\nb\nc\n"})):
        (inner := tmp_path / f"outs/{kind}_gene_bc_matrices/hg19").mkdir(parents=True)
        write(inner, {name.replace("features", "genes"): text for name, text in files.items()})
    assert_is_the_sample(read_counts(tmp_path))


def test_kallistos_cells_are_rows_even_in_a_square_matrix(tmp_path):
    files = {
        "cells_x_genes.mtx": "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 5\n2 2 1\n",
        "cells_x_genes.barcodes.txt": "AAC\nAAG\n",
        "cells_x_genes.genes.txt": "G1\nG2\n",
        "cells_x_genes.genes.names.txt": "\nMYC\n",
    }
    (tmp_path / "counts_unfiltered").mkdir()
    counts = read_counts(write(tmp_path / "counts_unfiltered", files).parent)
    assert (counts.matrix.toarray().tolist(), counts.symbols) == ([[0, 0], [5, 1]], ("G1", "MYC"))


def test_a_rhapsody_table_has_cells_in_rows_and_antibodies_among_its_genes(tmp_path):
    text = (
        "## Run\nCell_Index,CD4|NM_000616.4|Reference_end,CD19|CD19|AHS0030|pAbO\n58,1,0\n7,2,5\n"
    )
    counts = read_counts(write(tmp_path, {"t.csv": text}) / "t.csv")
    assert (counts.cells.ids, counts.symbols) == (("58", "7"), ("CD4", "CD19"))
    assert counts.is_rna.tolist() == [True, False]


@pytest.mark.parametrize("turned", [False, True])
def test_where_names_say_nothing_the_totals_show_the_cells(tmp_path, turned):
    values = simulate_counts([90], genes=60).matrix.toarray()
    pd.DataFrame(values.T if turned else values).add_prefix("x").to_csv(tmp_path / "t.csv")
    counts = read_counts(tmp_path / "t.csv")
    assert np.array_equal(counts.matrix.toarray(), values)
    assert len(counts.notes) == turned


def test_where_nothing_shows_the_cells_the_option_is_named(tmp_path):
    values = np.outer(np.linspace(10, 20, 44), np.linspace(10, 23, 50)).round()
    pd.DataFrame(values).add_prefix("x").to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match="pass --cells-in rows or --cells-in columns"):
        read_counts(tmp_path / "t.csv")
    assert read_counts(tmp_path / "t.csv", cells_in="rows").matrix.shape == (50, 44)


@given(st.integers(2, 6), st.integers(2, 6), st.integers(0, 99), st.booleans())
def test_any_count_table_comes_back(tmp_path_factory, genes, cells, seed, short_header):
    values = np.random.default_rng(seed).poisson(0.7, size=(genes, cells))
    values[0] += 1
    header = ["gene", *(f"c{cell}" for cell in range(cells))][short_header:]
    path = tmp_path_factory.mktemp("table") / "counts.tsv"
    path.write_bytes(tsv_rows([header, *([gene, *row] for gene, row in enumerate(values))]))
    assert np.array_equal(read_counts(path).matrix.toarray(), values)


@pytest.mark.parametrize(
    ("files", "name", "old", "new", "message"),
    [
        (PORTS, "cells.tsv", "007", "7", r"cell names do not match.*matrix \(007\).*table \(7\)"),
        (PORTS, "cells.tsv", "0.5", "0", "Size_factors must be positive.*007"),
        (PORTS, "cells.tsv", "0.5", "NA", "Size_factors must be positive.*007"),
        (PORTS, "cells.tsv", "1e5", "007", "duplicate identifier '007' on lines 3 and 4"),
        (PORTS, "genes.tsv", "NA\tother\n", "X\tother\n", "gene names do not match"),
        (PORTS, "matrix.tsv", "\t5\t", "\t-5\t", "'Gène' is -5 in cell '1e5'.*negative"),
        (PORTS, "matrix.tsv", "\t5\t", "\tNA\t", "'Gène' is nan in cell '1e5'.*missing"),
        (PORTS, "matrix.tsv", "\t5\t", "\tfive\t", "line 3: 'five' is not a number"),
        (PORTS, "matrix.tsv", "Gène", "Total", "holds totals"),
        (TENX, "barcodes.tsv", "007\n", "", "3 columns, but .* 2 cells"),
        (TENX, "matrix.mtx", "2 3 2\n", "", "not a readable Matrix Market file"),
    ],
)
def test_faults_are_named(tmp_path, files, name, old, new, message):
    write(tmp_path, files | {name: files[name].replace(old, new)})
    with pytest.raises(InputError, match=message):
        read_counts(tmp_path)


def test_missing_and_foreign_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"neither a 10x matrix\.mtx nor a matrix\.tsv"):
        read_counts(tmp_path)
    with pytest.raises(InputError, match=r"features\.tsv \(or \.gz\) is missing"):
        read_counts(write(tmp_path, {"matrix.mtx": TENX["matrix.mtx"]}))
    with pytest.raises(InputError, match="this form is not read"):
        read_counts(write(tmp_path, {"x.loom": "text"}) / "x.loom")
    with pytest.raises(InputError, match="not a readable Cell Ranger matrix"):
        read_counts(write(tmp_path, {"x.h5": "text"}) / "x.h5")
    with pytest.raises(InputError, match=r"\.h5ad"):
        read_counts(write(tmp_path, {"x.h5ad": "text"}) / "x.h5ad")


def step(tmp_path, parameters, around="{}"):
    listed = "".join(
        f"<parameter><name>{name}</name><value> {value} </value></parameter>"
        for name, value in parameters.items()
    )
    text = f"<step><module>clustering-seurat</module><parameters>{listed}</parameters></step>"
    return write(tmp_path, {"step.xml": around.format(text)}) / "step.xml"


def test_a_step_gets_the_modules_defaults_for_what_it_omits(tmp_path):
    path = step(tmp_path, {"k": 12, "use_spike": "False", "score_threhsold": "0.001"})
    settings = CellsSettings(input="", **read_step(path))
    assert {name: getattr(settings, name) for name in settings.parameter_names()} == {
        "filter_cells": False,
        "batch_correction": "auto",
        "normalize": True,
        "scale": True,
        "scale_cap": 0,
        "detection_threshold": 10,
        "ncells": 0,
        "hvg_method": "none",
        "low_mean": 0.01,
        "high_mean": 5,
        "var": 1,
        "use_spike": False,
        "components": 30,
        "nreplicate": 100,
        "proportion": 0.1,
        "significativity": 0.05,
        "score_threshold": 0.001,
        "resolution": (0.8,),
        "k": (12,),
        "k_scale": 25,
        "algorithm": ("SLM",),
        "sparse": False,
    }


def test_a_step_is_found_in_a_workflow(tmp_path):
    workflow = (
        '<analysis xmlns="urn:example"><steps><step><module>other</module></step>'
        '<step skip="true"><module>clustering-seurat</module></step>{}</steps></analysis>'
    )
    assert read_step(step(tmp_path, {"algorithm": "Louvain"}, workflow))["algorithm"] == "Louvain"


@pytest.mark.parametrize(
    ("parameters", "around", "message"),
    [
        ({"out": "elsewhere"}, "{}", "no parameter 'out'"),
        ({"k": 5, "K": 6}, "{}", "'k' is given twice"),
        ({}, "<a>{0}{0}</a>", "2 are here"),
        ({}, "<a>{}", "not well-formed"),
        ({"algorithm": "Walktrap"}, "{}", "unknown algorithm 'Walktrap'"),
        ({"resolution": -1}, "{}", "resolution cannot be [^;]*$"),
        ({"proportion": 2}, "{}", "proportion cannot be"),
    ],
)
def test_faulty_steps_are_named(tmp_path, parameters, around, message):
    with pytest.raises(InputError, match=message):
        CellsSettings.from_options({"input": "", **read_step(step(tmp_path, parameters, around))})


def test_headings_are_read_as_people_type_them(tmp_path):
    files = {
        "matrix.tsv": "id,Gene name,007,1e5,c 3\nNA,TP53,1,0,3\nGène,MYC,0,5,2\n",
        "cells.tsv": "size factor,cell\n1,007\n2,1e5\n3,c 3\n",
        "genes.tsv": "TYPE,gene\nSpike,NA\nother,Gène\n",
    }
    counts = read_counts(write(tmp_path, files))
    assert_is_the_sample(counts)
    assert counts.size_factors.tolist() == [1, 2, 3]
    assert (counts.symbols, counts.spikes.tolist()) == (("TP53", "MYC"), [True, False])
