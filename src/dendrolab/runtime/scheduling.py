"""Serving an experiment file as a Prefect deployment."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from prefect import Flow
from prefect.schedules import Schedule
from prefect.settings import temporary_settings
from prefect.types.entrypoint import EntrypointType

from dendrolab.errors import InputError
from dendrolab.runtime.prefect_client import connected
from dendrolab.runtime.prefect_server import PrefectServer
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.liveness import SCHEDULE_PID
from dendrolab.storage.workspace import Workspace

SECONDS_BETWEEN_POLLS = 3


def serve(
    flow: Flow[..., None],
    experiment_file: Path,
    schedule: Schedule,
    *,
    options: dict[str, str],
    workspace: Workspace,
    server: PrefectServer,
    on_ready: Callable[[], None],
) -> None:
    """Run `flow` on the schedule, one run at a time, until this process is stopped."""
    # Two files of one name may share a server.
    name = f"{re.sub(r'[^A-Za-z0-9_.-]', '_', experiment_file.stem)}-{_short_id(experiment_file)}"
    try:
        lock = FileLock(workspace.state("locks") / f"{name}.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{experiment_file} is already scheduled in this workspace") from None
    os.environ[SCHEDULE_PID] = str(os.getpid())
    with (
        lock,
        connected(server),
        temporary_settings({"runner.poll_frequency": SECONDS_BETWEEN_POLLS}),
    ):
        on_ready()
        flow.serve(
            name=name,
            schedule=schedule,
            parameters={
                "experiment_file": str(experiment_file),
                "folder": str(Path.cwd()),
                "options": options,
            },
            limit=1,
            # The embedded server would forget a killed run's lease and never free its slot.
            global_limit=None if server.log else 1,
            entrypoint_type=EntrypointType.MODULE_PATH,
            print_starting_message=False,
        )


def _short_id(path: Path) -> str:
    return content_digest(str(path.resolve()))[:6]
