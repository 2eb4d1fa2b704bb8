import subprocess
import sys
from dataclasses import replace

import networkx
import numpy as np
import pandas as pd
import pytest
from Bio import AlignIO, SeqIO
from Bio.Seq import reverse_complement
from workspaces import AMINO_ACIDS, families, write_fasta

from dendrolab import Sequences, export, find_groups
from dendrolab.errors import InputError
from dendrolab.sweep.reuse.network import network_text
from dendrolab.sweep.reuse.reference import read_reference
from support import dendrolab, program

ONE_TREE = {"algorithm": "hclust", "linkage": "average"}
PROTEINS = families([12, 8, 6, 1]) | {"f0_<&\"'>": families([13])["f0_12"][:40] + "U*X" + "A" * 5}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    headers = [f"Protein f{name[1]} OS=Mus musculus GN=G{name[1]}" for name in PROTEINS]
    sequences = Sequences(tuple(PROTEINS), tuple(PROTEINS.values()), descriptions=headers)
    groups = find_groups(sequences, labels={name: name[:2] for name in PROTEINS}, **ONE_TREE)
    return groups.save(tmp_path_factory.mktemp("result")).parent


def clusters_in(result):
    return pd.read_csv(result / "clusters.tsv", sep="\t", index_col="id")


@pytest.mark.parametrize("level", ["coarse", "fine"])
def test_fasta_files_name_their_level_and_hold_its_members(result, level):
    found = {
        record.id: (path.stem, str(record.seq))
        for path in export(result, "fasta", level=level)
        for record in SeqIO.parse(path, "fasta")
    }
    assert found == {
        name: (f"{level}_cluster_{number}" if number else f"{level}_unassigned", PROTEINS[name])
        for name, number in clusters_in(result)[level].items()
    }


def test_hmmer_finds_each_family_with_its_profile(result, tmp_path):
    [profiles] = export(result, "hmm", level="coarse")
    unseen = families([20, 20, 20, 1, 5])
    write_fasta(tmp_path / "all.faa", unseen)
    search = [program("hmmsearch"), "-E", "1e-6", "--tblout", "hits", profiles, "all.faa"]
    subprocess.run(search, cwd=tmp_path, check=True, capture_output=True)
    rows = [line.split() for line in (tmp_path / "hits").read_text().splitlines() if line[0] != "#"]
    assert {row[0]: row[2] for row in rows} == {
        name: f"data_coarse_cluster_{int(name[1]) + 1}" for name in unseen if name[1] in "012"
    }


def test_an_alignment_gives_the_ancestor_and_the_planted_differences(tmp_path):
    random = np.random.default_rng(0)
    ancestor = random.choice(AMINO_ACIDS[:-2], 150)
    sister = ancestor.copy()
    sister[9:140:10] = "W"
    proteins = {}
    for name, parent in (("a", ancestor), ("b", sister)):
        for member in range(12 if name == "a" else 10):
            proteins[f"{name}{member}"] = "".join(np.delete(parent, 4 + 10 * member))
    groups = find_groups(proteins, k=2, **ONE_TREE)
    aligned, consensus, residues = groups.export(tmp_path, "alignment", cluster=1)
    rows = {row.id: str(row.seq) for row in AlignIO.read(aligned, "fasta")}
    assert {name: row.replace("-", "") for name, row in rows.items()}.items() < proteins.items()
    assert SeqIO.read(consensus, "fasta").seq == "".join(ancestor)
    telling = pd.read_csv(residues, sep="\t")
    assert telling.column.tolist() == list(range(10, 141, 10))
    assert set(telling.commonest_in_others) == {"W"}
    representative = proteins[groups.cluster_summary.query("headline").representative.iloc[0]]
    assert [representative[at - 1] for at in telling.position] == telling.residue.tolist()


def test_dna_is_aligned_on_one_strand(tmp_path):
    gene = "".join(np.random.default_rng(0).choice(list("ACGT"), 200))
    genes = {"a": gene, "b": reverse_complement(gene[5:]), "c": gene[:-5]}
    groups = find_groups(genes, k=1, **ONE_TREE)
    assert AlignIO.read(groups.export(tmp_path, "alignment")[0], "fasta").alignment.length == 200
    assert "ALPH  DNA" in groups.export(tmp_path, "hmm")[0].read_text()


def test_the_network_joins_relatives_and_carries_their_attributes(result):
    graph = networkx.read_graphml(*export(result, "network"))
    parts = sorted(
        sorted({name[:2] for name in part}) for part in networkx.connected_components(graph)
    )
    assert parts == [["f0"], ["f1"], ["f2"], ["f3"]]
    assert dict(graph.nodes(data="cluster")) == clusters_in(result).cluster.to_dict()
    node = graph.nodes["f1_0"]
    assert (node["gene"], node["species"], node["length"]) == ("G1", "Mus musculus", 120)
    same = np.mean([a == b for a, b in zip(PROTEINS["f1_0"], PROTEINS["f1_1"], strict=True)])
    assert graph.edges["f1_0", "f1_1"]["identity"] == pytest.approx(100 * same, abs=3)


def test_sequences_that_the_run_did_not_measure_are_joined_too(result):
    whole = read_reference(result)
    some = {name: getattr(whole, name)[:2] for name in ("measured", "neighbours", "distances")}
    text = network_text(replace(whole, **some), "coarse", np.arange(len(PROTEINS)), 1)
    assert networkx.number_connected_components(networkx.parse_graphml(text)) == 4


def test_exports_keep_each_other_and_an_edit(result, tmp_path):
    for format in ("fasta", "network"):
        dendrolab("export", result, "--format", format, "--cluster", 2, "--out", ".", cwd=tmp_path)
    [edited] = tmp_path.glob("*_cluster_2.fasta")
    edited.write_text("mine")
    with pytest.warns(UserWarning, match="edited"):
        export(result, "fasta", cluster=2, out=tmp_path)
    assert len(list(tmp_path.glob("*_cluster_2.*"))) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "pdf"}, "format cannot be 'pdf'"),
        ({"format": "fasta", "level": "finest"}, "fine"),
        ({"format": "fasta", "cluster": 99}, "no cluster 99"),
        ({"format": "hmm", "cluster": 0}, "in no group"),
    ],
)
def test_a_bad_request_names_its_cause(result, options, cause):
    with pytest.raises(InputError, match=cause):
        export(result, **options)


def test_a_wrong_folder_or_a_missing_extra_is_explained(result, tmp_path, monkeypatch):
    table = find_groups([[0, 1], [1, 0], [9, 8], [8, 9]], **ONE_TREE).save(tmp_path / "t").parent
    for folder, cause in [(table, "needs sequences"), (tmp_path, "such as .*/t$")]:
        with pytest.raises(InputError, match=cause):
            export(folder, "fasta")
    (table / "model/arrays.npz").write_text("PK")
    with pytest.raises(InputError, match="damaged"):
        export(table, "network")
    monkeypatch.setitem(sys.modules, "kalign", None)
    with pytest.raises(InputError, match=r"dendrolab\[export\]"):
        export(result, "alignment")
