"""What version 0.1.0 stored stays usable. `write_workspace.py` made the archive.

Later versions may group the items differently, so nothing here compares new groups with old ones.
"""

import re
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect
from workspaces import (
    logged_runs,
    mlflow_client,
    prefect_rows,
    read_tsv,
    started,
    visible_files,
    wait_until,
)

from dendrolab.storage.fingerprint import content_digest
from support import dendrolab


@pytest.fixture
def workspace(tmp_path):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def answers(workspace, name):
    runs = logged_runs(mlflow_client(workspace), "answer")
    return [run for run in runs if run.info.run_name.startswith(name)]


def test_its_runs_are_listed_and_keep_their_files(workspace):
    listing = dendrolab("runs", cwd=workspace).stdout
    client = mlflow_client(workspace)
    runs = logged_runs(client)
    assert len(runs) == len(re.findall("FINISHED|FAILED", listing)) == 11
    assert "absent.faa: no such file" in listing
    for run in runs:
        assert run.info.run_id[:8] in listing
        assert "settings.json" in {file.path for file in client.list_artifacts(run.info.run_id)}


def test_its_runs_are_compared(workspace):
    first, _ = answers(workspace, "seqs")
    output = dendrolab("compare", first.info.run_id[:8], "seqs", cwd=workspace).stdout
    assert re.search(r"items +11 +19", output)
    assert "Items in both trees: 11" in output


def test_a_sweep_is_rerun_and_continues_its_series(workspace):
    old_files = visible_files(workspace / "results/seqs")
    dendrolab("rerun", "seqs", cwd=workspace)
    _, old, new = answers(workspace, "seqs")
    assert new.data.tags["dendrolab.previous_run"] == old.info.run_id
    assert (new.data.metrics["drift.added"], new.data.metrics["drift.removed"]) == (0, 0)
    assert len(read_tsv(workspace / "results/seqs/clusters.tsv")) == 19
    # That version kept no checksums, so any of its files may have been edited.
    assert visible_files(workspace / "results/seqs/before-0.2") == old_files


@pytest.mark.slow
def test_a_cells_run_is_rerun(workspace):
    (old,) = answers(workspace, "sample")
    dendrolab("rerun", old.info.run_id, cwd=workspace)
    assert [run.info.status for run in answers(workspace, "sample")] == ["FINISHED"] * 2
    assert len(read_tsv(workspace / "results/cells.tsv")) == 90


@pytest.mark.slow
def test_its_schedule_goes_on(workspace):
    # A deployment is named after the file's path, which was another then.
    name = f"nightly-{content_digest(str(workspace / 'nightly.toml'))[:6]}"
    with closing(sqlite3.connect(workspace / ".dendrolab/prefect/prefect.db")) as history, history:
        history.execute("UPDATE deployment SET name = ?", [name])
    with started("schedule", "nightly.toml", "--every", "5s", "--port", 0, cwd=workspace) as server:
        wait_until(lambda: re.search("batch: 9 items|error", server.log.read_text()))
        assert "error" not in server.log.read_text()
    assert prefect_rows(workspace, "SELECT parameters FROM deployment") == [("{}",)]
    old, new, *_ = answers(workspace, "batch")
    assert new.data.tags["dendrolab.previous_run"] == old.info.run_id


@pytest.mark.slow
def test_it_opens_in_mlflow(workspace, page):
    page.set_default_timeout(120_000)
    with started("ui", "--no-browser", "--port", 0, cwd=workspace) as server:
        page.goto(wait_until(lambda: re.search(r"http://\S+", server.log.read_text()))[0])
        page.get_by_role("link", name="batch study_diana").click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("tree.nwk.txt").first.click()
        expect(page.get_by_text("f1_3").first).to_be_visible(timeout=120_000)
