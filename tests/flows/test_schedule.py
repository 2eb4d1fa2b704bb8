import os
import re
import signal
from itertools import pairwise

import httpx
import pytest
from playwright.sync_api import expect
from workspaces import (
    are_gone,
    assert_admits_only_its_link,
    families,
    listening_addresses,
    logged_runs,
    mlflow_client,
    mlflow_rows,
    prefect_rows,
    read_tsv,
    split_link,
    started,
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
        assert_admits_only_its_link(ui, "/api/health")
        assert "nothing matches incoming/*.faa yet" in schedule.log.read_text()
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

    logs = prefect_rows(workspace, "SELECT message FROM log")
    assert any("seqs: 19 items" in message and "8 added" in message for (message,) in logs)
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


def shown(schedule, pattern):
    def found():
        assert schedule.poll() is None, schedule.log.read_text()
        return re.search(pattern, schedule.log.read_text())

    return wait_until(found)


def scheduled_runs(workspace, state):
    due = "deployment_id IS NOT NULL AND expected_start_time < datetime('now', '+10 minutes')"
    return prefect_rows(
        workspace, f"SELECT id FROM flow_run WHERE {due} AND state_type = '{state}'"
    )


def test_a_restart_replays_nothing_and_counts_from_the_last_run(workspace, page):
    deliver(workspace, families([6, 5]))
    with started(*SCHEDULE, cwd=workspace) as schedule:
        wait_until(lambda: scheduled_runs(workspace, "COMPLETED"))
    assert len(scheduled_runs(workspace, "SCHEDULED")) > 10
    before = scheduled_runs(workspace, "COMPLETED")

    weekly = ("schedule", "nightly.toml", "--every", "7d", "--port", 0)
    with started(*weekly, cwd=workspace, env={"TZ": "UTC"}) as schedule:
        link = shown(schedule, r"Prefect UI: (\S+)")[1]
        last = "SELECT datetime(max(start_time), '+7 days') FROM flow_run"
        ((due,),) = prefect_rows(workspace, f"{last} WHERE id = '{before[-1][0]}'")
        assert f"Next run: {due[:16]}" in schedule.log.read_text()
        assert scheduled_runs(workspace, "SCHEDULED") == []

        page.goto(link)
        page.get_by_role("link", name="Deployments").first.click(timeout=120_000)
        expect(page.get_by_text("nightly-").first).to_be_visible(timeout=120_000)
        page.screenshot(path=workspace / "prefect.png")
        assert "running" not in schedule.log.read_text()


def test_runs_that_pile_up_are_made_once_and_take_no_parameters(workspace):
    deliver(workspace, families([6, 5]))
    yearly = ("schedule", "nightly.toml", "--every", "365d", "--port", 0)
    with started(*yearly, cwd=workspace) as schedule:
        origin, secret = split_link(shown(schedule, r"Prefect UI: (\S+)")[1])
        assert "Next run: now, then" in schedule.log.read_text()
        ((deployment,),) = prefect_rows(workspace, "SELECT id FROM deployment")
        url = f"{origin}/api/deployments/{deployment}"
        assert httpx.post(f"{url}/create_flow_run", json={}).status_code == 401
        with httpx.Client(headers={"Authorization": f"Bearer {secret}"}, timeout=120) as owner:
            assert owner.get(url).json()["parameter_openapi_schema"]["properties"] == {}
            shown(schedule, "running nightly.toml")
            for _ in range(4):
                # SQLite may be busy.
                wait_until(lambda: owner.post(f"{url}/create_flow_run", json={}).is_success)
        wait_until(lambda: len(scheduled_runs(workspace, "COMPLETED")) == 2)
        states = prefect_rows(workspace, "SELECT state_type FROM flow_run")
        assert scheduled_runs(workspace, "SCHEDULED") == [] and ("PENDING",) not in states


def test_a_missing_input_is_refused_at_the_start(workspace):
    (workspace / "incoming").rmdir()
    process = dendrolab(*SCHEDULE, cwd=workspace, check=False)
    assert process.stderr == "error: incoming: no such file or folder\n"
