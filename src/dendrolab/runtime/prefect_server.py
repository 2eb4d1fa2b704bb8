"""Starting and stopping the embedded Prefect server."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from dendrolab.network.environment import NO_TELEMETRY, prepare_environment
from dendrolab.network.loopback import address, listen, new_secret
from dendrolab.storage.workspace import Workspace

USUAL_PORT = 4200
SECRET_VARIABLE = "DENDROLAB_SERVER_SECRET"

_SETTINGS = {
    # Relative to the server's folder, whose path may hold characters that a URL cannot.
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    # One event at a time, the recorder falls behind and loses task runs when the server stops.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "ERROR",
}


@dataclass(frozen=True)
class PrefectServer:
    """`log` is where the embedded server writes its errors. The user's own has neither field."""

    api_url: str
    log: Path | None = None
    secret: str | None = field(default=None, repr=False)

    @property
    def link(self) -> str:
        """To the embedded server's UI."""
        return f"{self.api_url.removesuffix('api')}?token={self.secret}"


_current: ContextVar[PrefectServer] = ContextVar("prefect_server")


@contextmanager
def prefect_server(
    workspace: Workspace, *, scheduler: bool = False, port: int | None = None
) -> Iterator[PrefectServer]:
    """The server in use, the one that PREFECT_API_URL names, or else a new one for this block.

    A new one is not waited for: requests queue on its socket, so the caller can import meanwhile.
    With `scheduler` it also runs schedules and serves the Prefect UI.
    """
    prepare_environment()
    if server := _current.get(None):
        yield server
    elif url := os.environ.get("PREFECT_API_URL"):
        yield PrefectServer(url)
    else:
        with _child_server(workspace.private("prefect"), scheduler, port) as server:
            token = _current.set(server)
            try:
                yield server
            finally:
                _current.reset(token)


@contextmanager
def _child_server(home: Path, scheduler: bool, port: int | None) -> Iterator[PrefectServer]:
    with suppress(OSError):  # Some file systems have no permissions.
        home.chmod(0o700)
    # The user's own Prefect settings could point this server at their database or their queues.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith(("PREFECT_", "DOCKET_"))
    }
    secret = new_secret()
    environment = {
        **inherited,
        **NO_TELEMETRY,
        **_SETTINGS,
        SECRET_VARIABLE: secret,
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_UI_ENABLED": str(scheduler),
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
    }
    log = home / "server.log"
    with listen(port, usual=USUAL_PORT if scheduler else 0) as listener, log.open("ab") as errors:
        server = PrefectServer(f"{address(listener)}/api", log, secret)
        arguments = [str(listener.fileno()), "full" if scheduler else "brief"]
        child = subprocess.Popen(
            [sys.executable, "-m", "dendrolab.runtime.prefect_child", *arguments],
            stdin=subprocess.PIPE,
            stdout=errors,
            stderr=errors,
            cwd=home,
            env=environment,
            pass_fds=[listener.fileno()],
            # Ctrl-C must leave the server up until the flow has reported its end.
            start_new_session=True,
        )
    with child:
        yield server
