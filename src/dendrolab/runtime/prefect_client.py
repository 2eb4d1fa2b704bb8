"""This process's connection to a Prefect server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from prefect import State, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import StateType
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import temporary_settings
from prefect.states import Crashed

from dendrolab.errors import ServiceError, without_password
from dendrolab.runtime.prefect_internals import send_pending_events
from dendrolab.runtime.prefect_server import PrefectServer
from dendrolab.storage.databases import damage_to

SECONDS_TO_DRAIN = 30
_UNFINISHED = [StateType.PENDING, StateType.RUNNING, StateType.CANCELLING]


@contextmanager
def connected(server: PrefectServer) -> Iterator[None]:
    """Point Prefect at `server`, and on leaving see that it has heard of every task run."""
    settings: dict[Any, Any] = {"api.url": server.api_url}
    if server.secret:
        # The embedded server is this very version, so there is none to check.
        settings |= {"api.auth_string": server.secret, "client.server_version_check_enabled": False}
    with temporary_settings(settings):
        try:
            _wait_for(server)
            try:
                yield
            finally:
                send_pending_events(SECONDS_TO_DRAIN)
        except (httpx.HTTPError, PrefectHTTPStatusError) as error:
            raise _unusable(server, error) from error


def _wait_for(server: PrefectServer) -> None:
    # Prefect's own client would retry a dead server for a long time. The embedded one answers
    # when it is ready, and its socket closes if it dies.
    httpx_timeout = None if server.log else 20
    with get_client(sync_client=True, httpx_settings={"timeout": httpx_timeout}) as client:
        if error := client.api_healthcheck():
            raise _unusable(server, error)


def _unusable(server: PrefectServer, error: Exception) -> ServiceError:
    if server.log:
        database = server.log.with_name("prefect.db")
        if damage := damage_to(database):
            return ServiceError(
                f"{database} is damaged ({damage}); delete the folder that it is in, "
                "which holds Prefect's history and none of your runs or results"
            )
        return ServiceError(f"the embedded Prefect server failed ({error}); see {server.log}")
    return ServiceError(
        f"the Prefect server at {without_password(server.api_url)} (PREFECT_API_URL) "
        f"cannot be used: {without_password(str(error))}"
    )


def owner_tag(owner: str) -> str:
    return f"process:{owner}"


def close_flow_runs(owner: str) -> None:
    """Mark as crashed the flow and task runs that a dead process left unfinished."""
    crashed: State[None] = Crashed(message="The process was killed.")
    # A scheduled run is made before its process, and lends that process its id.
    of_owner = FlowRunFilter.model_validate(
        {"operator": "or_", "id": {"any_": [owner]}, "tags": {"all_": [owner_tag(owner)]}}
    )
    with get_client(sync_client=True) as client:
        for flow_run in client.read_flow_runs(flow_run_filter=of_owner):
            if flow_run.state_type in _UNFINISHED:
                client.set_flow_run_state(flow_run.id, crashed, force=True)
        for task_run in client.read_task_runs(flow_run_filter=of_owner):
            if task_run.state_type in _UNFINISHED:
                client.set_task_run_state(task_run.id, crashed, force=True)
