"""Where submitted tasks run: on threads, or on Dask."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from dendrolab.errors import InputError, ServiceError
from dendrolab.network.environment import LOOPBACK, prepare_environment
from dendrolab.parallel import thread_count
from dendrolab.storage.fingerprint import code_version

SECONDS_TO_CONNECT = 15
SECONDS_FOR_A_WORKER = 120


@dataclass(frozen=True)
class Executor:
    """`slots` is how many tasks run at once. `is_remote` means in other processes."""

    runner: TaskRunner[Any]
    slots: int
    is_remote: bool


@contextmanager
def start_executor(name: str, threads: int | None) -> Iterator[Executor]:
    """`name` is "threads", "dask" for a local cluster, or a Dask scheduler's address."""
    if name == "threads":
        with ThreadPoolTaskRunner[Any](max_workers=thread_count(threads)) as runner:
            yield Executor(runner, thread_count(threads), is_remote=False)
        return
    if not find_spec("prefect_dask"):
        raise InputError("Dask is not installed; install dendrolab with its [dask] extra")
    with ExitStack() as stack:
        if name == "dask":
            cluster = _local_cluster(stack, threads)
            yield _connect(stack, cluster.scheduler_address, security=cluster.security)
        else:
            yield _connect(stack, _reachable(name))


def _local_cluster(stack: ExitStack, threads: int | None) -> Any:
    """It runs whatever it is sent, so it admits only those who have its one-off certificate."""
    import dask
    from distributed import LocalCluster

    # Its web pages cannot be given a secret, or be kept from listening.
    no_pages = {f"distributed.{part}.http.routes": list[str]() for part in ("scheduler", "worker")}
    stack.enter_context(dask.config.set(no_pages))
    cluster = LocalCluster(
        n_workers=thread_count(threads),
        threads_per_worker=1,
        host=LOOPBACK,
        security=True,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0", "dashboard": False},
        worker_dashboard_address=f"{LOOPBACK}:0",
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(cluster)


def _reachable(scheduler: str) -> str:
    host = urlsplit(scheduler if "://" in scheduler else f"tcp://{scheduler}").hostname
    if host not in (LOOPBACK, "localhost") and not os.environ.get("PREFECT_API_URL"):
        raise InputError(
            f"the workers of {scheduler} cannot reach the embedded Prefect server; "
            "set PREFECT_API_URL to a server that they can"
        )
    return scheduler


def _connect(stack: ExitStack, scheduler: str, **options: Any) -> Executor:
    from prefect_dask.task_runners import DaskTaskRunner

    runner = DaskTaskRunner(
        address=scheduler, client_kwargs={"timeout": SECONDS_TO_CONNECT, **options}
    )
    try:
        client = stack.enter_context(runner).client
        client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        client.run(prepare_environment)
        versions = set(client.run(code_version).values())
    except (OSError, ImportError) as error:
        raise ServiceError(f"the Dask cluster at {scheduler} cannot be used: {error}") from error
    if versions != {code_version()}:
        # Their results would be cached as this version's.
        raise ServiceError(
            f"the workers of {scheduler} have another version of dendrolab or of its libraries"
        )
    return Executor(runner, sum(client.nthreads().values()), is_remote=True)
