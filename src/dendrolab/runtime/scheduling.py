"""Serving an experiment file as a Prefect deployment."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import Flow, get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound, TerminationSignal
from prefect.runner import Runner
from prefect.schedules import Schedule
from prefect.settings import temporary_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import BaseModel

from dendrolab.errors import InputError
from dendrolab.runtime.prefect_client import connected
from dendrolab.runtime.prefect_server import PrefectServer
from dendrolab.runtime.timetable import Resumption, resume
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.workspace import Workspace

SECONDS_BETWEEN_POLLS = 3
_JOB_VARIABLE = "DENDROLAB_SCHEDULE"
_SETTINGS: dict[Any, Any] = {
    "runner.server.enable": False,  # It would have no secret.
    "client.max_retries": 5,  # The scheduler writes too, and SQLite then answers "busy".
}


class Job(BaseModel):
    """What a schedule runs. `options` replace the file's settings, and `pid` serves it.

    A run's process inherits this from the schedule's. As parameters of the deployment, it could be
    replaced by anyone who can reach the server.
    """

    experiment_file: Path
    folder: Path
    options: dict[str, str]
    pid: int

    @classmethod
    def inherited(cls) -> Self:
        return cls.model_validate_json(os.environ[_JOB_VARIABLE])


def serve(
    flow: Flow[..., None],
    job: Job,
    schedule: Schedule,
    *,
    workspace: Workspace,
    server: PrefectServer,
    on_ready: Callable[[Resumption], None],
) -> None:
    """Run `flow` on the schedule, one run at a time, until this process is stopped."""
    file = job.experiment_file
    # Two files of one name may share a server.
    name = f"{re.sub(r'[^A-Za-z0-9_.-]', '_', file.stem)}-{content_digest(str(file.resolve()))[:6]}"
    try:
        lock = FileLock(workspace.state("locks") / f"{name}.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{file} is already scheduled in this workspace") from None
    os.environ[_JOB_VARIABLE] = job.model_dump_json()
    with lock, connected(server), temporary_settings(_SETTINGS):
        resumed = _take_over(f"{flow.name}/{name}", schedule)
        runner = Runner(name=name, limit=1, query_seconds=SECONDS_BETWEEN_POLLS)
        deployment: Any = runner.add_flow(
            flow,
            name=name,
            schedule=resumed.schedule,
            # The embedded server would forget a killed run's lease and never free its slot.
            concurrency_limit=None if server.log else 1,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        if resumed.catches_up:
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(deployment)
        on_ready(resumed)
        with suppress(KeyboardInterrupt, TerminationSignal):
            asyncio.run(runner.start())


def _take_over(name: str, schedule: Schedule) -> Resumption:
    """Clear what an earlier process left waiting, on whatever timetable, and see what is due."""
    now = datetime.now(UTC)
    try:
        with get_client(sync_client=True) as client:
            earlier = client.read_deployment_by_name(name)
    except ObjectNotFound:
        return resume(schedule, last_run=None, first_served=now, now=now)
    drop_waiting_runs(earlier.id)
    # A run that was cut short does not count, so it is made again.
    ended = _runs(earlier.id, {"state": {"type": {"any_": ["COMPLETED", "FAILED"]}}}, limit=1)
    last_run = ended[0].start_time if ended else None
    return resume(schedule, last_run=last_run, first_served=earlier.created or now, now=now)


def drop_waiting_runs(deployment: UUID, *, due_by: datetime | None = None) -> None:
    conditions: dict[str, Any] = {"state": {"type": {"any_": ["SCHEDULED"]}}}
    if due_by:
        conditions["expected_start_time"] = {"before_": due_by}
    with get_client(sync_client=True) as client:
        while waiting := _runs(deployment, conditions):
            for run in waiting:
                with suppress(ObjectNotFound):
                    client.delete_flow_run(run.id)


def _runs(deployment: UUID, conditions: dict[str, Any], limit: int | None = None) -> list[FlowRun]:
    with get_client(sync_client=True) as client:
        return client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"id": {"any_": [deployment]}}),
            flow_run_filter=FlowRunFilter.model_validate(conditions),
            sort=FlowRunSort.START_TIME_DESC,
            limit=limit,
        )
