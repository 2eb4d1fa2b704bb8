"""Several samples: joining them, and correcting for them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from simulated_cells import counts_of, in_batches, simulate_counts

from dendrolab.cells.counts import Annotations
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.readers.samples import named_samples, read_samples
from dendrolab.cells.settings import CellsSettings
from dendrolab.errors import InputError
from dendrolab.validate.agreement import adjusted_rand
from support import public_data

LINES = ("H1975", "H2228", "HCC827")


def joined(batch=None, **samples):
    return read_samples(samples, CellsSettings(input="", batch=batch))


def sample(values, genes, cells, **gene_columns):
    counts = counts_of(values)
    return replace(counts, genes=Annotations(genes, gene_columns), cells=Annotations(cells))


def test_samples_are_joined_on_shared_genes_and_only_shared_barcodes_renamed():
    first = sample([[1, 2], [3, 4], [5, 6]], ("a", "b", "c"), ("x", "y"))
    both = joined(one=first, two=sample([[7, 8], [9, 10]], ("c", "a"), ("y", "z")))
    assert both.matrix.toarray().tolist() == [[1, 2, 9, 10], [5, 6, 7, 8]]
    assert both.cells.ids == ("x", "one_y", "two_y", "z")
    assert both.cells.columns["Sample"] == ("one", "one", "two", "two")


@pytest.mark.parametrize("other", [("ENSG00000000002.7", "ENSG00000000001.1"), ("MYC", "TP53")])
def test_genes_match_by_symbol_or_without_their_versions(other):
    ids = ("ENSG00000000001", "ENSG00000000002")
    first = sample([[1], [2]], ids, ("x",), Symbol=("TP53", "MYC"))
    both = joined(one=first, two=sample([[3], [4]], other, ("y",)))
    assert (both.matrix.toarray().tolist(), both.symbols) == ([[1, 4], [2, 3]], ("TP53", "MYC"))


def test_faults_are_named():
    first = sample([[1, 2]], ("a",), ("x", "y"))
    with pytest.raises(InputError, match=r"share only 0 genes \(one has a; two has b\)"):
        joined(one=first, two=sample([[3]], ("b",), ("z",)))
    with pytest.raises(InputError, match="no column 'donor'"):
        joined("donor", one=first)
    with pytest.raises(InputError, match="1 cells have no donor: y"):
        joined("Donor", one=replace(first, cells=first.cells.with_column("donor", ("p", ""))))


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a.h5", "data/b.csv.gz"], ["a", "b"]),
        (
            ["day1/outs/filtered_feature_bc_matrix", "day2/outs/raw_feature_bc_matrix.h5"],
            ["day1", "day2"],
        ),
        (["sick/blood.h5", "well/blood.h5"], ["sick", "well"]),
        (["a.h5", "a.h5ad"], ["1_a.h5", "2_a.h5ad"]),
    ],
)
def test_samples_are_named_by_what_tells_their_paths_apart(paths, names):
    assert list(named_samples(list(map(Path, paths)))) == names


@pytest.mark.parametrize(
    "design",
    [
        ["012", "012"],
        ["0123", "012"],
        ["01", "12"],
        ["012", "1"],
        ["012", "3"],
        ["01", "23"],
        ["0", "1"],
        ["012", "123", "023", "01"],
    ],
    ids="-".join,
)
def test_shared_populations_join_and_others_stay_apart(analysed, design):
    found = analysed(*in_batches(simulate_counts([240] * 4, genes=1000), design), nreplicate=20)
    assert adjusted_rand(found.counts.cells.columns["population"], found.best.clusters) >= 0.98
    assert {run.corrected for run in found.clusterings} == {False, True}


def test_correction_can_be_refused_or_forced(analysed):
    counts = simulate_counts([200, 200], genes=1000)
    off = analysed(*in_batches(counts, ["01", "01"]), nreplicate=20, batch_correction="off")
    assert (off.best.count, off.embeddings[False].mixing < 0.05) == (4, True)
    alike = in_batches(counts, ["0", "0"])
    assert any("--batch-correction on" in note for note in analysed(*alike, nreplicate=20).notes)
    assert analysed(*alike, nreplicate=20, batch_correction="on").best.count == 1


def labelled(name):
    counts = read_counts(public_data(f"expression/{name}"))
    labels = pd.read_csv(public_data(f"expression/{name}/labels.tsv"), sep="\t", index_col=0).label
    known = tuple(labels.reindex(counts.cells.ids).fillna(""))
    return replace(counts, cells=counts.cells.with_column("label", known))


@pytest.mark.slow
@pytest.mark.parametrize(
    "removed", [None, *((at, line) for at in (0, 1) for line in LINES)], ids=str
)
def test_two_protocols_give_the_three_cell_lines(analysed, removed):
    samples = [labelled("mixology_celseq2"), labelled("mixology_dropseq")]
    if removed:
        at, line = removed
        samples[at] = samples[at].take(np.array(samples[at].cells.columns["label"]) != line)
    found = analysed(*samples)
    assert found.best.count == 3
    assert adjusted_rand(found.counts.cells.columns["label"], found.best.clusters) >= 0.9


@pytest.mark.slow
def test_sorted_b_cells_are_not_laid_over_t_cells(analysed):
    blood = labelled("pbmc3k")
    labels = pd.Series(blood.cells.columns["label"])
    found = analysed(*(blood.take(labels.str.contains(one).to_numpy()) for one in ("T$|NK", "^B")))
    is_b = found.counts.samples == 1
    of_b = found.best.clusters == np.bincount(found.best.clusters[is_b]).argmax()
    assert adjusted_rand(is_b, of_b) > 0.95
