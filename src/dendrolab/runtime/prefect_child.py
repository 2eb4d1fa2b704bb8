"""The embedded Prefect server's own process. `prefect_server` starts it.

It stops when its standard input closes, so it cannot outlive a parent that was killed.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

from dendrolab.network.loopback import web_server
from dendrolab.runtime.imports import collector_paused
from dendrolab.runtime.prefect_internals import server_application
from dendrolab.runtime.prefect_server import SECRET_VARIABLE
from dendrolab.storage.databases import create_database

SECONDS_TO_STOP = 20


def _migrate(database: Path) -> None:
    command = [sys.executable, "-m", "prefect", "server", "database", "upgrade", "--yes"]
    url = f"sqlite+aiosqlite:///{database.name}"
    environment = {**os.environ, "PREFECT_SERVER_DATABASE_CONNECTION_URL": url}
    subprocess.run(command, cwd=database.parent, env=environment, check=True)


def _prepare_database(home: Path) -> None:
    from importlib.metadata import version

    database, current = home / "prefect.db", home / f"schema-{version('prefect')}"
    with FileLock(home / "setup.lock"):
        if not database.exists():
            create_database(database, "prefect", _migrate)
        elif not current.exists():
            _migrate(database)
        current.touch()


def main(descriptor: int, mode: str) -> None:
    server = None

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        if server is not None and server.started:
            server.should_exit = True
            time.sleep(SECONDS_TO_STOP)
        os.killpg(0, 9)  # This process leads a group of its own.

    threading.Thread(target=stop_with_parent, daemon=True).start()
    _prepare_database(Path(os.environ["PREFECT_HOME"]))
    with collector_paused():
        application = server_application(ephemeral=mode == "brief")
        server = web_server(application, os.environ[SECRET_VARIABLE])
    server.run([socket.socket(fileno=descriptor)])
    os._exit(0)  # All is written, and the parent waits: skip the interpreter's slow teardown.


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
