"""`dendrolab align` and `dendrolab matrix`."""

from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

from dendrolab.align.all_pairs import score_all
from dendrolab.sweep.readers.inputs import read_dataset, read_input
from support import REPOSITORY, dendrolab, program, public_data

GLOBINS = REPOSITORY / "data/globins/globins630.fa"


def square(path):
    return pd.read_csv(path, sep="\t", index_col=0, float_precision="round_trip")


def test_align_then_matrix(tmp_path):
    dendrolab("align", GLOBINS, "--first", 25, "--out", "hits.tsv", cwd=tmp_path)
    assert len((tmp_path / "hits.tsv").read_text().splitlines()) == 25 * 25
    dendrolab("matrix", "-t", "hits.tsv", "-w", "upp", "-o", "out/g", cwd=tmp_path)

    expected = score_all(read_dataset("globins", first=25).data)
    scores = read_input(tmp_path / "out/g_score_matrix.tsv", kind="hits")
    assert scores.ids == expected.ids
    np.testing.assert_allclose(scores.values, expected.values, atol=1e-3)
    np.testing.assert_allclose(scores.self_scores, expected.self_scores, atol=1e-3)
    distances = read_input(tmp_path / "out/g_dist_matrix.tsv")
    np.testing.assert_allclose(distances.values, 1 - scores.values / scores.values.max())
    total = square(tmp_path / "out/g_norm_matrix.tsv") + square(tmp_path / "out/g_dist_matrix.tsv")
    np.testing.assert_allclose(total, 1)


def test_matrix_equals_the_studys_except_where_there_is_no_hit(tmp_path):
    hits = public_data("study/hits/H1_seqs_aling.tsv")
    dendrolab("matrix", "--tsv", hits, "--way", "upp", "--outB", "h1", cwd=tmp_path)
    ours = square(tmp_path / "h1_dist_matrix.tsv").to_numpy()
    published = square(public_data("study/matrices/H1_seqs_dist_matrix.tsv")).to_numpy()
    hit = (ours < 1) & ~np.eye(100, dtype=bool)
    np.testing.assert_allclose(ours[hit], published[hit], rtol=0, atol=1e-12)
    assert (ours == 1).sum() == 2 * 3574
    assert not published[ours == 1].any()


def test_blastp_gives_the_studys_hits(tmp_path):
    program("blastp")
    fasta = public_data("study/sequences/H1_seqs_raw.faa")
    options = ("--aligner", "blastp", "--ids", "accession", "--first", 100)
    dendrolab("align", fasta, *options, "--out", "hits.tsv", cwd=tmp_path)
    ours = read_input(tmp_path / "hits.tsv")
    published = read_input(public_data("study/hits/H1_seqs_aling.tsv"))
    assert ours.ids == published.ids
    np.testing.assert_array_equal(ours.values > 0, published.values > 0)
    # BLAST+ 2.12 and the study's 2.16 score one pair, P10412 and P15865, differently.
    assert np.count_nonzero(ours.values != published.values) <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("align", "in.faa", "--first", 1, "--out", "x"), "is the only sequence"),
        (("align", "in.faa", "--out", "in.faa"), "is an input and would be overwritten"),
        (("align", "in.faa", "--aligner", "blastp", "--out", "x"), "not installed"),
        (("matrix", "-t", "missing.tsv", "-o", "x"), "no such file"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(tmp_path, arguments, message):
    (tmp_path / "in.faa").write_text(">a\nMKTAYIAKQRF\n>b\nMKVLEEPF\n")
    process = dendrolab(*arguments, cwd=tmp_path, env={"PATH": ""}, check=False)
    assert process.returncode == 1
    assert message in process.stderr
    assert process.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["in.faa"]


def test_the_version_is_shown(tmp_path):
    assert dendrolab("--version", cwd=tmp_path).stdout == f"dendrolab {version('dendrolab')}\n"
