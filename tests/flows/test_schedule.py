import os
import re
import signal
from itertools import pairwise

import pytest
from workspaces import (
    are_gone,
    assert_refuses_other_origins,
    families,
    listening_addresses,
    logged_runs,
    mlflow_client,
    mlflow_rows,
    read_tsv,
    started,
    status_of,
    wait_until,
    write_fasta,
)

from support import dendrolab

pytestmark = pytest.mark.slow

SCHEDULE = ("schedule", "nightly.toml", "--every", "4s", "--port", 0)


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "incoming").mkdir()
    (tmp_path / "nightly.toml").write_text(
        'inputs = "incoming/*.faa"\nmetric = "evidence"\n'
        'algorithm = "hclust"\nlinkage = "average"\n'
    )
    return tmp_path


def deliver(workspace, proteins):
    write_fasta(workspace / "part", proteins).replace(workspace / "incoming" / "seqs.faa")


def test_a_schedule_outlives_a_failure_and_logs_the_drift_of_a_changed_file(workspace):
    with started(*SCHEDULE, cwd=workspace) as schedule:

        def printed(pattern):
            assert schedule.poll() is None, schedule.log.read_text()
            return re.search(pattern, schedule.log.read_text())

        ui = wait_until(lambda: printed(r"Prefect UI: (\S+)"))[1]
        assert_refuses_other_origins(f"{ui}/api/health")
        assert status_of(f"{ui}/") == 200
        assert listening_addresses(schedule) == {"127.0.0.1"}
        assert "already scheduled" in dendrolab(*SCHEDULE, cwd=workspace, check=False).stderr

        wait_until(lambda: printed(r"error: incoming/\*\.faa"))
        deliver(workspace, families([6, 5]))
        wait_until(lambda: printed("seqs: 11 items"))
        deliver(workspace, families([6, 5, 8]))
        wait_until(lambda: printed("8 added, 0 removed, 0 moved"))

        children = schedule.children(recursive=True)
        os.killpg(schedule.pid, signal.SIGINT)
        schedule.wait(120)
        wait_until(lambda: are_gone(children), seconds=60)

    runs = logged_runs(mlflow_client(workspace), "answer")
    assert runs[0].info.status == "FAILED"
    (grown,) = [run for run in runs if run.data.metrics.get("drift.added")]
    assert (grown.data.metrics["drift.ari"], grown.data.metrics["k"]) == (1, 3)
    assert all(a.info.end_time <= b.info.start_time for a, b in pairwise(runs))
    rows = read_tsv(workspace / "results/seqs/clusters.tsv")
    assert {(row["id"][:2], row["cluster"]) for row in rows} == {
        ("f0", "1"),
        ("f1", "2"),
        ("f2", "3"),
    }


def test_killing_a_schedule_ends_the_run_under_way(workspace):
    deliver(workspace, families([1500, 1500], length=600))
    with started(*SCHEDULE, cwd=workspace) as schedule:
        wait_until(lambda: mlflow_rows(workspace, "SELECT 1 FROM runs"))
        children = schedule.children(recursive=True)
        schedule.kill()
        assert len(children) >= 2
        wait_until(lambda: are_gone(children), seconds=60)
    assert "KILLED" in dendrolab("runs", cwd=workspace).stdout
