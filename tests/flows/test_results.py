"""No flow's results replace another's, or a file of the user's."""

import json
import subprocess
import sys

import pytest
from simulated_cells import simulate_counts, write_tenx
from workspaces import (
    ONE_TREE,
    families,
    logged_runs,
    mlflow_client,
    prefect_rows,
    read_tsv,
    write_fasta,
)

from support import dendrolab

pytestmark = pytest.mark.slow


def test_a_path_is_a_data_set_and_edits_are_kept(tmp_path):
    def run(path, check=True):
        process = dendrolab("run", path, *ONE_TREE, cwd=tmp_path, check=check)
        return process.stdout + process.stderr

    proteins = families([6, 5])
    for folder, content in (("a", proteins), ("b", families([4, 4], seed=1))):
        (tmp_path / folder).mkdir()
        write_fasta(tmp_path / folder / "proteins.faa", content)
    run("a/proteins.faa")
    other = run("b/proteins.faa")
    assert "this one is in results/b_proteins" in other and "previous run" not in other
    assert len(read_tsv(tmp_path / "results/b_proteins/clusters.tsv")) == 8
    assert len(read_tsv(tmp_path / "results/proteins/clusters.tsv")) == 11

    (tmp_path / "results/proteins/clusters.tsv").write_text("my notes")
    write_fasta(tmp_path / "a/proteins.faa", proteins | {"f0_0": proteins["f0_0"] + "W"})
    again = run(tmp_path / "a/proteins.faa")
    assert "The input differs from the previous run's, but no item changed cluster" in again
    assert "kept as results/proteins/clusters.edited.tsv" in again
    assert (tmp_path / "results/proteins/clusters.edited.tsv").read_text() == "my notes"

    (tmp_path / "results/proteins/.dendrolab-files.json").write_text("")
    refusal = run("a/proteins.faa", check=False)
    assert refusal.startswith("error: results/proteins/.dendrolab-files.json is damaged")


def test_each_sample_of_cells_has_its_folder(tmp_path):
    for name, size in (("A", 40), ("B", 50)):
        write_tenx(simulate_counts([size, size], genes=300, fold=8), tmp_path / name)
        dendrolab("cells", name, "--k", 15, "--resolution", 0.5, cwd=tmp_path)
    assert [len(read_tsv(tmp_path / "results" / name / "cells.tsv")) for name in "AB"] == [80, 100]

    write_tenx(simulate_counts([50, 50], genes=300, fold=8, seed=1), tmp_path / "B")
    newest = logged_runs(mlflow_client(tmp_path))[-1].info.run_id
    assert "differs from what that run read: B/" in dendrolab("rerun", newest, cwd=tmp_path).stdout

    (tmp_path / "cells.tsv").write_text("mine")
    tasks = prefect_rows(tmp_path, "SELECT id FROM task_run")
    process = dendrolab("cells", "A", "--out", ".", cwd=tmp_path, check=False)
    assert "cells.tsv was not written by dendrolab" in process.stderr
    assert prefect_rows(tmp_path, "SELECT id FROM task_run") == tasks


CLASSIFY = """
import json
from dendrolab.errors import InputError
from dendrolab.flows import classify_flow, services
options = dict(reference="reference.fa", method="sintax")
with services():
    said = [str(classify_flow(queries=name, **options).sections[0].look_at) for name in "xy"]
    try:
        classify_flow(queries="x", out="mine.tsv", **options)
    except InputError as error:
        print(json.dumps([*said, str(error)]))
"""


def test_the_classify_flow_keeps_other_tables_and_logs_its_own(tmp_path):
    as_dna = str.maketrans("ACDEFGHIKLMNPQRSTVWY", "ACGT" * 5)
    genes = {name: gene.translate(as_dna) for name, gene in families([3, 3], length=300).items()}
    named = {f"{name};tax=d:Life,g:Genus{name[1]};": gene for name, gene in genes.items()}
    write_fasta(tmp_path / "reference.fa", named)
    for name in "xy":
        write_fasta(tmp_path / name, {name: genes["f0_0"]})
    (tmp_path / "mine.tsv").write_text("mine")
    printed = subprocess.check_output([sys.executable, "-c", CLASSIFY], cwd=tmp_path)
    *tables, refusal = json.loads(printed)
    assert tables == ["results/x/classified.tsv", "results/y/classified.tsv"]
    assert "not written by dendrolab" in refusal and (tmp_path / "mine.tsv").read_text() == "mine"
    client = mlflow_client(tmp_path)
    logged = client.download_artifacts(logged_runs(client)[0].info.run_id, "classified.tsv")
    assert (tmp_path / logged).read_bytes() == (tmp_path / tables[0]).read_bytes()
