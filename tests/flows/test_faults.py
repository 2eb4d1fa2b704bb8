"""Real commands that are killed, run side by side, or meet a broken disk, store or server."""

import os
import select
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from workspaces import (
    ONE_TREE,
    are_gone,
    families,
    free_port,
    listening_sockets,
    logged_runs,
    mlflow_client,
    mlflow_rows,
    prefect_rows,
    read_tsv,
    result_files,
    started,
    status_of,
    wait_until,
    write_fasta,
)

from support import DENDROLAB, REPOSITORY, dendrolab, program

pytestmark = pytest.mark.slow

SWEEP = ("run", "seqs.faa", "--metric", "study", "--metric", "evidence")
SMALL = ("run", "small.faa", *ONE_TREE)


@pytest.fixture
def workspace(tmp_path):
    write_fasta(tmp_path / "seqs.faa", families([200, 150, 100], length=300))
    write_fasta(tmp_path / "small.faa", families([6, 5]))
    return tmp_path


def cache_entries(workspace):
    return {path.name: path.stat().st_ino for path in workspace.glob(".dendrolab/cache/[!.]*")}


def run_count(workspace):
    return len(mlflow_rows(workspace, "SELECT 1 FROM runs"))


MOMENTS = {
    "starting": lambda workspace: (workspace / ".dendrolab/prefect/setup.lock").exists(),
    "aligning": lambda workspace: run_count(workspace) == 1,
    "clustering": lambda workspace: len(cache_entries(workspace)) >= 4,
    "logging": lambda workspace: run_count(workspace) >= 3,
}


@pytest.mark.parametrize(
    ("moment", "how"),
    [*((moment, signal.SIGKILL) for moment in MOMENTS), ("clustering", signal.SIGINT)],
)
def test_a_killed_command_leaves_no_process_and_the_next_one_resumes(workspace, moment, how):
    with started(*SWEEP, cwd=workspace) as command:
        wait_until(lambda: MOMENTS[moment](workspace), step=0.002)
        children = command.children(recursive=True)
        os.killpg(command.pid, how)
        assert command.wait() != 0
        assert children
        wait_until(lambda: are_gone(children), seconds=60)
        assert "Traceback" not in command.log.read_text()
    finished = cache_entries(workspace)

    dendrolab(*SWEEP, cwd=workspace)
    # A step that was redone would have replaced its entry with a new file.
    assert finished.items() <= cache_entries(workspace).items()
    assert len({row["cluster"] for row in read_tsv(workspace / "results/seqs/clusters.tsv")}) == 3
    answers = [run.info.status for run in logged_runs(mlflow_client(workspace), "answer")]
    flows = [state for (state,) in prefect_rows(workspace, "SELECT state_type FROM flow_run")]
    methods = logged_runs(mlflow_client(workspace), "method")
    assert [run.info.status for run in methods].count("FINISHED") == 18
    assert answers == ["KILLED"] * (moment != "starting") + ["FINISHED"]
    assert sorted(flows) == ["COMPLETED"] + ["CRASHED"] * (moment != "starting")
    assert not mlflow_rows(workspace, "SELECT 1 FROM runs WHERE status = 'RUNNING'")
    assert not prefect_rows(workspace, "SELECT 1 FROM task_run WHERE state_type = 'RUNNING'")


def test_two_commands_start_together_in_an_empty_workspace_on_a_new_machine(workspace):
    new_machine = {"XDG_CACHE_HOME": str(workspace / "user cache")}
    with (
        started(*SMALL, cwd=workspace, env=new_machine) as one,
        started(*SMALL, cwd=workspace, env=new_machine) as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0), one.log.read_text() + other.log.read_text()
    runs = logged_runs(mlflow_client(workspace), "answer")
    assert [run.info.status for run in runs] == ["FINISHED"] * 2
    assert len({run.info.experiment_id for run in runs}) == 1
    assert prefect_rows(workspace, "SELECT state_type FROM flow_run") == [("COMPLETED",)] * 2


def test_an_older_store_is_backed_up_and_then_upgraded(workspace):
    database = workspace / "mlruns" / "mlflow.db"
    database.parent.mkdir()
    make_old_store = f"""
import sqlalchemy
from alembic import command, script
from mlflow.store.db import utils
url = "sqlite:///{database}"
utils.InitialBase.metadata.create_all(sqlalchemy.create_engine(url))
config = utils._get_alembic_config(url)
older = list(script.ScriptDirectory.from_config(config).walk_revisions())[8].revision
command.upgrade(config, older)
"""
    subprocess.run([sys.executable, "-c", make_old_store], check=True, capture_output=True)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "INSERT INTO experiments (experiment_id, name, artifact_location, lifecycle_stage) "
            "VALUES (7, 'earlier work', '/elsewhere', 'active')"
        )
    with closing(sqlite3.connect(database)) as connection:
        before = list(connection.iterdump())

    dendrolab(*SMALL, cwd=workspace)
    (backup,) = database.parent.glob("mlflow.before-upgrade-*.db")
    with closing(sqlite3.connect(backup)) as connection:
        assert list(connection.iterdump()) == before
    assert mlflow_client(workspace).get_experiment("7").name == "earlier work"


def test_a_full_disk_gives_one_line_and_keeps_the_earlier_results(workspace):
    dendrolab(*SMALL, cwd=workspace)
    before = result_files(workspace / "results")
    write_fasta(workspace / "small.faa", families([9, 8]))
    on_a_full_disk = """
        cp -R results kept && mount -t tmpfs -o size=4m tmpfs results && cp -R kept/. results
        cat /dev/zero > results/filler 2> /dev/null
        "$@"; status=$?
        rm results/filler; cp -R results after; exit $status
    """
    command = [program("unshare"), "-rm", "sh", "-c", on_a_full_disk, "sh", *DENDROLAB, *SMALL]
    process = subprocess.run(command, cwd=workspace, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr == "error: small.faa: results/small: No space left on device\n"
    assert result_files(workspace / "after") == before
    kept = cache_entries(workspace)
    dendrolab(*SMALL, cwd=workspace)
    assert cache_entries(workspace) == kept


@pytest.mark.parametrize(
    ("variable", "service"), [("MLFLOW_TRACKING_URI", "MLflow"), ("PREFECT_API_URL", "Prefect")]
)
def test_an_unreachable_server_gives_one_line_without_its_password(workspace, variable, service):
    port = free_port()
    address = {variable: f"http://me:secret@127.0.0.1:{port}/api"}
    process = dendrolab(*SMALL, cwd=workspace, env=address, check=False)
    assert process.returncode == 1
    (line,) = process.stderr.splitlines()
    assert service in line and f"127.0.0.1:{port}" in line and "secret" not in line


def test_a_deleted_experiment_does_not_block_the_next_run(workspace):
    script = """
from dendrolab.flows import services, sweep_flow
options = dict(inputs="small.faa", metric="study", algorithm="diana")
with services() as running:
    sweep_flow(**options)
    running.store.client.delete_experiment(running.store.find_experiment("dendrolab"))
    print(sweep_flow(**options).sections[0].look_at)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=workspace, text=True)
    assert output == "results/small/report.html\n"
    assert len(logged_runs(mlflow_client(workspace))) == 2


def test_a_flows_own_server_needs_the_secret_and_ignores_the_users_settings(workspace):
    with socket.create_server(("127.0.0.1", 0)) as queue:
        theirs = {"PREFECT_SERVER_DOCKET_URL": f"redis://127.0.0.1:{queue.getsockname()[1]}"}
        with started(*SMALL, cwd=workspace, env=theirs) as command:
            wait_until(lambda: command.poll() is not None or run_count(workspace))
            ((_, port),) = listening_sockets(command)
            assert status_of(f"http://127.0.0.1:{port}/api/health") == 401
            assert command.wait() == 0, command.log.read_text()
        assert select.select([queue], [], [], 0)[0] == []


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_prefect_database_is_named_with_its_remedy(workspace, start):
    dendrolab(*SMALL, cwd=workspace)
    database = workspace / ".dendrolab/prefect/prefect.db"
    for log in database.parent.glob("prefect.db-*"):
        log.unlink()
    database.write_bytes(database.read_bytes()[:start].ljust(database.stat().st_size, b"x"))
    (line,) = dendrolab(*SMALL, cwd=workspace, check=False).stderr.splitlines()
    assert "prefect.db is damaged" in line and "delete the folder" in line


INTERRUPTED_AS_A_TASK_IS_MADE = """
import signal
from prefect import task_engine
task_engine._create_task_run_locally = lambda **_: signal.default_int_handler(signal.SIGINT, None)
from dendrolab.cli import main
main()
"""


def test_ctrl_c_inside_prefects_engine_is_no_failure(workspace):
    script = f"import dendrolab.flows\n{INTERRUPTED_AS_A_TASK_IS_MADE}"
    process = subprocess.run(
        [sys.executable, "-c", script, *SMALL],
        cwd=workspace,
        env=os.environ | {"PREFECT_HOME": str(workspace / "home")},
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stderr.strip()) == (130, "")
    assert [run.info.status for run in logged_runs(mlflow_client(workspace))] == ["KILLED"]
    assert prefect_rows(workspace, "SELECT state_type FROM flow_run") == [("CRASHED",)]


def test_a_read_only_install_and_home(workspace):
    (workspace / "home").mkdir()
    read_only = """
        for folder in "$INSTALL" "$HOME"; do mount -o bind,ro "$folder" "$folder" || exit; done
        exec "$@"
    """
    env = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    env |= {"INSTALL": str(REPOSITORY), "HOME": str(workspace / "home")}
    align = (*DENDROLAB, "align", "small.faa", "--out", "hits.tsv")
    command = [program("unshare"), "-rm", "sh", "-c", read_only, "sh", *align]
    subprocess.run(command, cwd=workspace, env=env, check=True)
    assert (workspace / "hits.tsv").read_text().startswith("f0_0\t")
