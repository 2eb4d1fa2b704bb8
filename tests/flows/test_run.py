"""`dendrolab run` and the commands that look back at it, on real Prefect and MLflow."""

import hashlib
import os
import re
import shutil
import sys

import pytest
from Bio import Phylo
from workspaces import (
    ONE_TREE,
    families,
    logged_runs,
    mlflow_client,
    prefect_rows,
    read_tsv,
    visible_files,
    write_fasta,
)

from support import dendrolab

PROTEINS = families([9, 7, 5])
SWEEP = ("run", "seqs.faa", "--labels", "labels.csv", "--metric", "study", "--metric", "evidence")
BEHIND_A_PROXY = {"HTTP_PROXY": "http://127.0.0.1:9", "ALL_PROXY": "socks5://127.0.0.1:9"}
TASKS_OF_LAST_FLOW = """
    SELECT name, state_name FROM task_run
    WHERE flow_run_id = (SELECT id FROM flow_run ORDER BY created DESC LIMIT 1)
"""


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A workspace with an awkward name, after one sweep; and that command's output."""
    workspace = tmp_path_factory.mktemp("run") / "lab's 50%25 work? é"
    workspace.mkdir()
    write_fasta(workspace / "seqs.faa", PROTEINS)
    rows = "".join(f"{name},{name[:2]}\n" for name in PROTEINS)
    (workspace / "labels.csv").write_text(f"id,family (true)\n{rows}")
    return workspace, dendrolab(*SWEEP, cwd=workspace, env=BEHIND_A_PROXY)


@pytest.fixture
def copied(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "copy")


def steps_of_last_flow(workspace):
    rows = prefect_rows(workspace, TASKS_OF_LAST_FLOW)
    return sorted((name.rpartition("-")[0], state) for name, state in rows)


def test_the_results_hold_the_families_and_a_tree_per_method(first):
    folder = first[0] / "results" / "seqs"
    clusters = {row["id"]: row["cluster"] for row in read_tsv(folder / "clusters.tsv")}
    assert clusters == {name: str(int(name[1]) + 1) for name in PROTEINS}
    assert len(read_tsv(folder / "summary.tsv")) == len(list(folder.glob("trees/*.nwk"))) == 18
    tree = Phylo.read(folder / "trees" / "study_diana.nwk", "newick")
    assert {leaf.name for leaf in tree.get_terminals()} == set(PROTEINS)


def test_the_terminal_shows_the_answer_and_no_log_noise(first):
    _, process = first
    assert "results/seqs/report.html" in process.stdout
    assert len(process.stdout.splitlines()) < 20
    assert [line for line in process.stderr.splitlines() if not line.startswith("seqs: ")] == []


def test_each_tree_is_a_flat_run_that_says_where_it_came_from(first):
    workspace, _ = first
    client = mlflow_client(workspace)
    ((flow_run, state),) = prefect_rows(workspace, "SELECT id, state_type FROM flow_run")
    digest = hashlib.sha256((workspace / "seqs.faa").read_bytes()).hexdigest()
    summary = read_tsv(workspace / "results" / "seqs" / "summary.tsv")
    assert state == "COMPLETED"
    for run, row in zip(logged_runs(client, "method"), summary, strict=True):
        assert run.info.status == "FINISHED"
        assert "mlflow.parentRunId" not in run.data.tags
        assert run.data.tags["prefect.flow_run_id"] == flow_run
        assert run.data.tags["dendrolab.sha256"] == digest
        assert run.data.params["linkage"] == row["linkage"]
        assert run.data.metrics["coefficient"] == pytest.approx(float(row["coefficient"]))
        assert run.data.metrics["ari"] == 1
    assert len(client.get_metric_history(run.info.run_id, "silhouette_by_k")) == 14
    assert {file.path for file in client.list_artifacts(run.info.run_id)} == {
        "dendrogram.svg",
        "silhouette.svg",
        "tree.nwk.txt",
        "settings.json",
    }


def test_prefect_records_every_task_run(first):
    steps = steps_of_last_flow(first[0])
    assert {state for _, state in steps} == {"Completed"}
    assert [name for name, _ in steps].count("fit_methods") == 2
    assert {"read_source", "align_tile", "recommend", "analysis_files"} <= dict(steps).keys()


def test_a_moved_workspace_reruns_from_its_cache_and_keeps_its_artifacts(first, copied):
    output = dendrolab("rerun", "seqs", "--workspace", copied, cwd=copied.parent).stdout
    assert "Nothing changed" in output
    assert [name for name, state in steps_of_last_flow(copied) if state != "Cached"] == [
        "read_source"
    ]
    client = mlflow_client(copied)
    assert (len(logged_runs(client, "answer")), len(logged_runs(client, "method"))) == (2, 18)
    for run in logged_runs(client):
        assert run.info.artifact_uri.startswith(copied.as_uri())
        assert client.list_artifacts(run.info.run_id)
    assert len(logged_runs(mlflow_client(first[0]))) == 19


def test_a_shuffled_file_forced_on_one_thread_gives_the_same_results(first, copied):
    write_fasta(copied / "seqs.faa", dict(sorted(PROTEINS.items(), key=lambda item: item[0][::-1])))
    dendrolab(*SWEEP, "--force", "--threads", 1, "--experiment", "other", cwd=copied)
    assert {state for _, state in steps_of_last_flow(copied)} == {"Completed"}
    before, after = (visible_files(place / "results") for place in (first[0], copied))
    # The page names the file's digest.
    assert {name for name in before if before[name] != after[name]} <= {"seqs/report.html"}


def test_a_changed_file_logs_its_drift_and_can_be_compared(copied):
    grown = families([9, 7, 12])
    del grown["f0_0"]
    write_fasta(copied / "seqs.faa", grown)
    assert "7 added, 1 removed, 0 moved" in dendrolab(*SWEEP, cwd=copied).stdout
    # The last family is now the largest, but keeps its number.
    rows = read_tsv(copied / "results" / "seqs" / "clusters.tsv")
    assert {row["id"]: row["cluster"] for row in rows} == {n: str(int(n[1]) + 1) for n in grown}
    old, new = logged_runs(mlflow_client(copied), "answer")
    assert new.data.tags["dendrolab.previous_run"] == old.info.run_id
    assert (new.data.metrics["drift.ari"], new.data.metrics["drift.added"]) == (1, 7)

    output = dendrolab("compare", old.info.run_id[:8], "seqs", cwd=copied).stdout
    assert "Items in both trees: 20" in output
    assert "Robinson-Foulds" in output
    assert re.search(r"items +21 +27", output)
    assert b"f1_3" in next(copied.glob("results/tanglegram_*.svg")).read_bytes()


def test_runs_lists_and_filters(first):
    def names(*options):
        return re.findall(
            r"FINISHED +(seqs ?\S*)", dendrolab("runs", *options, cwd=first[0]).stdout
        )

    assert names("--linkage", "ward", "--where", "params.metric = 'study'") == [
        "seqs study_agnes_ward.D2",
        "seqs study_hclust_ward.D2",
    ]
    assert names("--dataset", "x' OR name != '") == []


def test_bad_data_sets_fail_alone_each_with_one_line(copied):
    bad = {
        "empty.faa": ("", "empty"),
        "lone.faa": (">a\nMKVLAAGIW\n", "'a'"),
        "twice.faa": (">a\nMKVLAAGIW\n>a\nMKVLAAGIF\n", "'a'"),
        "prose.faa": ("Dear all,\nthe file is attached.\n", "FASTA"),
        "absent.faa": (None, "such file"),
    }
    for name, (text, _) in bad.items():
        if text is not None:
            (copied / name).write_text(text)
    process = dendrolab("run", *bad, "seqs.faa", "--metric", "study", cwd=copied, check=False)
    assert process.returncode == 1
    failed = [run for run in logged_runs(mlflow_client(copied)) if run.info.status == "FAILED"]
    for name, line, run in zip(bad, process.stderr.splitlines(), failed, strict=True):
        assert line.startswith(f"error: {name}") and bad[name][1] in line
        assert run.data.tags["dendrolab.cause"] in line
    assert [folder.name for folder in (copied / "results").iterdir()] == ["seqs"]
    # The narrower sweep leaves no tree of the earlier one.
    assert len(list(copied.glob("results/seqs/trees/*"))) == 9
    states = prefect_rows(copied, "SELECT state_type FROM flow_run ORDER BY created")
    assert states == [("COMPLETED",), ("FAILED",)]


def test_the_cache_can_be_cleared(copied):
    assert any((copied / ".dendrolab" / "cache").iterdir())
    dendrolab("cache", "clear", cwd=copied)
    assert not any((copied / ".dendrolab" / "cache").iterdir())


def test_the_terminal_counts_the_unassigned_and_notes_idle_options_in_any_encoding(copied):
    write_fasta(copied / "é.faa", families([6, 5, 1]))
    process = dendrolab(
        "run", "é.faa", *ONE_TREE, "--gap", 5, cwd=copied, env={"PYTHONIOENCODING": "ascii"}
    )
    assert re.search(r"clusters\W+unassigned.*headline\W+2\W+1\W", process.stdout, re.DOTALL)
    assert "note: --gap had no effect" in process.stdout
    assert process.stdout.count("had no effect") == 1


def test_an_out_that_is_a_file_is_refused_before_any_step(copied):
    process = dendrolab(*SWEEP, "--out", "labels.csv/new", cwd=copied, check=False)
    assert process.stderr == "error: labels.csv is a file, not a folder; choose another --out\n"
    assert steps_of_last_flow(copied) == []


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_file_name_that_is_not_utf_8_gets_one_line(copied):
    fasta = write_fasta(copied / os.fsdecode(b"caf\xe9.faa"), PROTEINS)
    (line,) = dendrolab("run", fasta.name, cwd=copied, check=False).stderr.splitlines()
    assert "name is not UTF-8" in line and "caf" in line
