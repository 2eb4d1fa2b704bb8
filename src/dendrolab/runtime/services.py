"""The two services that a flow needs, started once for a block of work."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from prefect import tags

from dendrolab.runtime.prefect_client import close_flow_runs, connected, owner_tag
from dendrolab.runtime.prefect_server import prefect_server
from dendrolab.storage.liveness import alive, dead_owners, forget
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking.store import Store


@dataclass(frozen=True)
class Services:
    workspace: Workspace
    store: Store
    owner: str


_current: ContextVar[Services] = ContextVar("services")


@contextmanager
def services(workspace: str | Path = ".", *, owner: str | None = None) -> Iterator[Services]:
    """Open the MLflow store and connect to Prefect, unless that is already done.

    Flows do this themselves. Wrap several calls in it to start the embedded server only once.
    """
    place = Workspace(Path(workspace))
    if (running := _current.get(None)) and running.workspace == place:
        yield running
        return
    with prefect_server(place) as server:
        started = Services(place, Store(place), owner or str(uuid.uuid4()))
        with connected(server), alive(place, started.owner), tags(owner_tag(started.owner)):
            for dead in dead_owners(place):
                close_flow_runs(dead)
                started.store.close_runs_of(dead)
                forget(place, dead)
            token = _current.set(started)
            try:
                yield started
            finally:
                _current.reset(token)
