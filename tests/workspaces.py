"""Inputs for whole commands, and a look at what they leave in a workspace."""

import csv
import http.client
import os
import signal
import socket
import sqlite3
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import closing, contextmanager, suppress
from urllib.parse import quote, urlsplit

import numpy as np
import psutil

from support import DENDROLAB

AMINO_ACIDS = np.array(list("ACDEFGHIKLMNPQRSTVWY"))
ONE_TREE = ("--metric", "evidence", "--algorithm", "hclust", "--linkage", "average")


def families(sizes, *, length=120, seed=0):
    """Proteins by name, such as `f0_3`: each family is mutated copies of a random ancestor."""
    proteins = {}
    for family, size in enumerate(sizes):
        random = np.random.default_rng([seed, family])
        ancestor = random.choice(AMINO_ACIDS, length)
        for member in range(size):
            mutant = np.where(
                random.random(length) < 0.2, random.choice(AMINO_ACIDS, length), ancestor
            )
            proteins[f"f{family}_{member}"] = "".join(mutant)
    return proteins


def write_fasta(path, sequences):
    path.write_text("".join(f">{name}\n{residues}\n" for name, residues in sequences.items()))
    return path


def read_tsv(path):
    with path.open(newline="") as handle:
        return list(csv.DictReader(handle, delimiter="\t"))


def result_files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def visible_files(folder):
    files = result_files(folder)
    return {name: files[name] for name in files if "/." not in f"/{name}"}


def mlflow_client(workspace):
    from mlflow import MlflowClient

    return MlflowClient(f"sqlite:///{quote(str(workspace))}/mlruns/mlflow.db")


def logged_runs(client, kind=None):
    """Oldest first. `kind` is "answer" for data sets' own runs, or "method"."""
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    runs = client.search_runs(experiments, order_by=["start_time"])
    return [run for run in runs if kind in (None, run.data.tags.get("dendrolab.kind"))]


def query(database, statement):
    """Rows from a database that a running command may not have made yet."""
    if not database.exists():
        return []
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute(statement).fetchall()


def prefect_rows(workspace, statement):
    return query(workspace / ".dendrolab/prefect/prefect.db", statement)


def mlflow_rows(workspace, statement):
    return query(workspace / "mlruns/mlflow.db", statement)


def wait_until(condition, seconds=240, step=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(step)
    return result


def are_gone(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


@contextmanager
def background(*command, cwd, env=None):
    """A program in a process group of its own; `.log` is the file that it prints to."""
    log = cwd / f"output-{time.monotonic_ns()}.log"
    with log.open("w") as output:
        process = psutil.Popen(
            list(map(str, command)),
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # A test run that was itself started in the background ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    process.log = log
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def started(*arguments, cwd, env=None):
    return background(*DENDROLAB, *arguments, cwd=cwd, env=env)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def status_of(url, **headers):
    """The HTTP status, or None while nothing listens."""
    try:
        with urllib.request.urlopen(
            urllib.request.Request(url, headers=headers), timeout=120
        ) as reply:
            return reply.status
    except urllib.error.HTTPError as error:
        return error.code
    except (OSError, http.client.HTTPException):
        return None


def listening_sockets(process):
    members = [process, *process.children(recursive=True)]
    sockets = (found for member in members for found in member.net_connections())
    return {found.laddr for found in sockets if found.status == psutil.CONN_LISTEN}


def listening_addresses(process):
    return {address.ip for address in listening_sockets(process)}


def split_link(link):
    """A printed link's origin and secret."""
    parts = urlsplit(link)
    return f"http://{parts.netloc}", parts.query.removeprefix("token=")


def assert_admits_only_its_link(link, path):
    origin, secret = split_link(link)
    assert status_of(link) == 200
    for url in (origin, origin + path, f"{origin}{path}?token=", f"{origin}{path}?token=%C3%A9"):
        assert status_of(url) == 401
    assert status_of(origin + path, Authorization="Bearer wrong") == 401
    assert status_of(origin + path, Authorization=f"Bearer {secret}") == 200
    url = f"{origin}{path}?token={secret}"
    assert status_of(url, Origin=origin) == 200
    assert status_of(url, Origin="http://other.example") == 403
    assert status_of(url, Origin="http://127.0.0.1:1") == 403
    assert status_of(url, Host="other.example") == 403
