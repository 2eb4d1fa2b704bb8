"""`dendrolab.classify`, on what a notebook holds."""

import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from dendrolab import classify, read_fasta
from dendrolab.errors import InputError
from support import dendrolab


@pytest.fixture
def queries(evolved, tmp_path):
    named = {"a": evolved.residues[0], "b": evolved.residues[99][:200].lower(), "c": "ACGT"}
    path = tmp_path / "queries.fa"
    path.write_text("".join(f">{name} more\n{read}\n" for name, read in named.items()))
    return named, path


def test_the_table_is_the_commands(queries, evolved_fasta, tmp_path):
    dendrolab("classify", queries[1], "--reference", evolved_fasta, "--out=o.tsv", cwd=tmp_path)
    written = pd.read_csv(tmp_path / "o.tsv", sep="\t", index_col="id")
    pd.testing.assert_frame_equal(classify(queries[0], evolved_fasta), written)


def test_every_kind_of_query_gives_the_same_table(queries, evolved_fasta, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named, path = queries
    expected = classify(path, evolved_fasta, method="sintax")
    assert expected["species"].fillna("").tolist() == ["Species0", "Species24", ""]
    for held in (
        str(path),
        pd.Series(named),
        SeqIO.parse(path, "fasta"),
        SeqIO.to_dict(SeqIO.parse(path, "fasta")),
        [SeqRecord(Seq(read), id=name) for name, read in named.items()],
        read_fasta(path),
    ):
        pd.testing.assert_frame_equal(classify(held, evolved_fasta, method="sintax"), expected)
    numbered = classify(list(named.values()), evolved_fasta, method="sintax")
    assert numbered.index.tolist() == ["1", "2", "3"]
    assert list(tmp_path.iterdir()) == [path]


def test_a_reference_can_be_held_too(queries, evolved, evolved_fasta, tmp_path):
    expected = classify(queries[0], evolved_fasta, method="lca")
    records = SeqIO.parse(evolved_fasta, "fasta")
    assert classify(queries[0], records, method="lca", workspace=tmp_path).equals(expected)
    lineages = pd.Series([";".join(lineage) for lineage in evolved.lineages])
    options = {"taxonomy": lineages, "ranks": evolved.ranks, "method": "lca"}
    assert classify(queries[0], pd.Series(evolved.residues), **options).equals(expected)


@pytest.mark.parametrize(
    ("held", "cause"),
    [({}, "no sequences"), ({"a": None}, "'a' is a NoneType"), ({"a": "MKLE"}, "not a nucleotide")],
)
def test_what_is_no_dna_is_refused(held, cause, evolved_fasta):
    with pytest.raises(InputError, match=cause):
        classify(held, evolved_fasta)
