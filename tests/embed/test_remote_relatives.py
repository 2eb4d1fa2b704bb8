"""`--embed` from end to end, with the real 8M model on real superfamilies."""

import subprocess
import sys

import numpy as np
import pytest
from workspaces import ONE_TREE, prefect_rows, read_tsv, write_fasta

from dendrolab import find_groups
from dendrolab.errors import InputError
from dendrolab.sweep.readers.inputs import read_dataset
from dendrolab.validate.agreement import f_measure, with_singletons
from support import dendrolab, public_data

SMALL = "facebook/esm2_t6_8M_UR50D"
QUICK = {"metric": "evidence", "algorithm": "hclust", "linkage": "average"}
# Globins, immunoglobulins, thioredoxins and ubiquitins.
SUPERFAMILIES = ("a.1.1", "b.1.1", "c.47.1", "d.15.1")


@pytest.fixture(scope="module")
def proteins():
    """Ten of each superfamily, named after it."""
    folder = public_data("proteins")
    scop = read_dataset(folder / "scop40.faa.gz", labels=folder / "scop40.labels.tsv")
    rows, chosen = dict(zip(scop.data.ids, scop.data.residues, strict=True)), {}
    for wanted in SUPERFAMILIES:
        names = sorted(name for name, at in scop.labels["superfamily"].items() if at == wanted)
        chosen |= {f"{wanted}_{name}": rows[name] for name in names[:: len(names) // 10][:10]}
    return chosen


@pytest.fixture(scope="module")
def embedded(proteins):
    return find_groups(proteins, embed=True, model=SMALL, **QUICK)


def f_of(groups, column="cluster"):
    truth = np.unique([name.split("_")[0] for name in groups.clusters.index], return_inverse=True)
    return f_measure(truth[1], with_singletons(groups.clusters[column].to_numpy()))


def test_the_model_finds_superfamilies_that_alignment_cannot(proteins, embedded):
    plain = find_groups(proteins, **QUICK)
    assert f_of(embedded) == f_of(embedded, "remote") > f_of(plain) + 0.1
    scores = embedded.summary.set_index("metric")["selection_score"]
    assert scores.notna().all() and scores["esm-blend"] > scores["evidence"]
    assert any("--embed" in note for note in plain.notes)
    assert not any("--embed" in note for note in embedded.notes)


def test_what_only_the_model_joins_is_marked(embedded, tmp_path):
    embedded.save(tmp_path)
    marked = {row["id"] for row in read_tsv(tmp_path / "flags.tsv") if row["flag"] == "model only"}
    grouped = embedded.clusters.query("remote > 0")
    assert marked >= set(grouped.query("coarse == 0").index) != set()
    unmarked = grouped.drop(index=list(marked)).groupby("remote")["coarse"]
    assert (unmarked.nunique() == 1).all() and len(unmarked) > 1
    assert "only the model joins" in str(embedded)


def test_shuffled_sequences_give_no_groups(proteins):
    random = np.random.default_rng(0)
    # The lysine-rich ones share a composition, which the model likes.
    rows = [*proteins.values(), *["KKKAAKPS" * 12] * 10]
    shuffled = ["".join(random.permutation(list(row))) for row in rows]
    groups = find_groups(shuffled, embed=True, model=SMALL, **QUICK)
    assert not groups.clusters["cluster"].any()
    assert any("cannot tell these sequences from their shuffles" in note for note in groups.notes)


def test_settings_that_do_not_suit_it():
    genes = ["ACGTTGCAAGGCTTAACCGT", "ACGTTGCAAGGCTTAACCGA", "TTTTGGGGCCCCAAAATGCA"]
    assert any("--embed had no effect" in note for note in find_groups(genes, embed=True).notes)
    with pytest.raises(InputError, match="give that too"):
        find_groups(genes, model=SMALL)


def test_without_the_flag_nothing_of_the_extra_is_loaded():
    script = (
        "import sys, dendrolab; "
        f"dendrolab.find_groups(['MKVLEEFHW', 'MKVLEQFHW', 'PPYDNNRQE'], **{QUICK}); "
        "assert not {'torch', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_the_command_embeds_on_workers_and_agrees(proteins, embedded, tmp_path):
    write_fasta(tmp_path / "seqs.faa", proteins)
    on_dask = ("--executor", "dask", "--threads", 1)
    dendrolab("run", "seqs.faa", "--embed", "--model", SMALL, *ONE_TREE, *on_dask, cwd=tmp_path)
    rows = read_tsv(tmp_path / "results/seqs/clusters.tsv")
    assert {row["id"]: int(row["remote"]) for row in rows} == embedded.clusters["remote"].to_dict()
    assert prefect_rows(tmp_path, "SELECT 1 FROM task_run WHERE name LIKE 'embed%'")
