"""The same flow on Dask, and against servers that were started separately."""

import os
import sys

import pytest
from workspaces import (
    ONE_TREE,
    are_gone,
    background,
    families,
    free_port,
    listening_addresses,
    listening_sockets,
    logged_runs,
    mlflow_rows,
    prefect_rows,
    started,
    status_of,
    visible_files,
    wait_until,
    write_fasta,
)

from support import dendrolab

pytestmark = pytest.mark.slow

PYTHON = (sys.executable, "-m")
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A sweep's arguments, and its results on threads."""
    folder = tmp_path_factory.mktemp("local")
    fasta = write_fasta(folder / "seqs.faa", families([250, 200, 150], length=700))
    sweep = ("run", fasta, "--metric", "profile", "--metric", "evidence")
    dendrolab(*sweep, cwd=folder)
    return sweep, visible_files(folder / "results")


def test_a_local_cluster_gives_the_same_results_on_loopback(local, tmp_path):
    sweep, expected = local
    with started(*sweep, "--executor", "dask", "--threads", 2, cwd=tmp_path) as command:
        wait_until(lambda: command.poll() or mlflow_rows(tmp_path, "SELECT 1 FROM runs"))
        children = command.children(recursive=True)
        assert listening_addresses(command) == {"127.0.0.1"}
        for _, port in listening_sockets(command):
            assert status_of(f"http://127.0.0.1:{port}/health") in (401, 404, None)
        assert command.wait() == 0, command.log.read_text()
        wait_until(lambda: are_gone(children), seconds=30)
    assert "Traceback" not in command.log.read_text()
    assert visible_files(tmp_path / "results") == expected
    assert len(prefect_rows(tmp_path, "SELECT 1 FROM task_run WHERE name LIKE 'align_tile%'")) == 8


def test_a_local_cluster_refuses_a_client_without_its_certificate():
    from distributed import Client

    from dendrolab.runtime.executors import start_executor

    with start_executor("dask", 1) as executor:
        place = executor.runner.address.partition("://")[2]
        assert executor.runner.client.submit(abs, -1).result() == 1
        with pytest.raises(OSError):
            Client(f"tcp://{place}", timeout=2)


def test_a_separate_cluster_gives_the_same_results_though_a_worker_dies(local, tmp_path):
    from distributed import Client

    sweep, expected = local
    port, elsewhere = free_port(), tmp_path / "elsewhere"
    address = f"tcp://127.0.0.1:{port}"
    elsewhere.mkdir()
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    worker = (*PYTHON, "dask", "worker", address, "--nthreads", 1, "--no-nanny", *loopback)
    with (
        background(*PYTHON, "dask", "scheduler", "--port", port, *loopback, cwd=elsewhere),
        background(*worker, "--name", "doomed", cwd=elsewhere, env=NO_TELEMETRY) as doomed,
        background(*worker, cwd=elsewhere, env=NO_TELEMETRY),
        Client(address, timeout=120) as client,
    ):
        client.wait_for_workers(2, timeout=120)
        workers = client.scheduler_info()["workers"]
        (victim,) = [place for place in workers if workers[place]["name"] == "doomed"]
        with started(*sweep, "--executor", address, cwd=tmp_path) as command:
            wait_until(lambda: command.poll() or client.processing()[victim], step=0.01)
            doomed.kill()
            assert command.wait() == 0, command.log.read_text()
    assert visible_files(tmp_path / "results") == expected
    assert [path.suffix for path in elsewhere.iterdir()] == [".log"] * 3


def test_separate_mlflow_on_postgresql_and_prefect_servers(tmp_path):
    import httpx
    from mlflow import MlflowClient

    database = os.environ.get("DENDROLAB_TEST_POSTGRES") or pytest.skip("no PostgreSQL is named")
    servers, workspace = tmp_path / "servers", tmp_path / "workspace"
    servers.mkdir()
    workspace.mkdir()
    mlflow_port, prefect_port = free_port(), free_port()
    addresses = {
        "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{mlflow_port}",
        "PREFECT_API_URL": f"http://127.0.0.1:{prefect_port}/api",
        "PREFECT_HOME": str(servers),
    }
    settings = NO_TELEMETRY | {
        "PREFECT_HOME": str(servers),
        "PREFECT_SERVER_UI_ENABLED": "false",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    mlflow = (*PYTHON, "mlflow", "server", "--backend-store-uri", database, "--workers", 1)
    prefect = (*PYTHON, "prefect", "server", "start", "--host", "127.0.0.1")
    sweep = ("run", write_fasta(workspace / "seqs.faa", families([6, 5])), *ONE_TREE)
    with (
        background(*mlflow, "--port", mlflow_port, cwd=servers, env=settings) as mlflow_server,
        background(*prefect, "--port", prefect_port, cwd=servers, env=settings),
    ):
        for name in ("MLFLOW_TRACKING_URI", "PREFECT_API_URL"):
            wait_until(lambda name=name: status_of(f"{addresses[name]}/health") == 200, step=0.5)
        dendrolab(*sweep, cwd=workspace, env=addresses)
        assert "Nothing changed" in dendrolab(*sweep, cwd=workspace, env=addresses).stdout

        client = MlflowClient(addresses["MLFLOW_TRACKING_URI"])
        runs = logged_runs(client, "answer")
        assert [run.info.status for run in runs] == ["FINISHED"] * 2
        assert list(servers.rglob(f"{runs[0].info.run_id}/artifacts/report.html"))
        flow_run = (
            f"{addresses['PREFECT_API_URL']}/flow_runs/{runs[0].data.tags['prefect.flow_run_id']}"
        )
        assert httpx.get(flow_run).json()["state_type"] == "COMPLETED"
        assert not (workspace / "mlruns").exists()
        assert not (workspace / ".dendrolab" / "prefect").exists()

        # The store goes away in the middle of a run, whose results must still arrive.
        write_fasta(workspace / "seqs.faa", families([500, 400], length=700))
        with started(*sweep, cwd=workspace, env=addresses) as command:
            wait_until(lambda: len(logged_runs(client, "answer")) == 3)
            wait_until(lambda: len(list(servers.rglob("settings.json"))) == 4, step=0.01)
            wait_until(lambda: command.num_threads() and command.cpu_percent(0.2) > 50)
            for process in [*mlflow_server.children(recursive=True), mlflow_server]:
                process.kill()
            assert command.wait() == 1
        assert "error: the MLflow store at http://127.0.0.1" in command.log.read_text()
        assert "f1_399" in (workspace / "results/seqs/clusters.tsv").read_text()
