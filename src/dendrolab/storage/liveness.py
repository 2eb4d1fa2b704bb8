"""Telling a process that is at work from one that was killed.

Each holds a lock named after the owner id on its runs. The system frees the lock when the process
dies, and the file stays behind as evidence.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dendrolab.storage.workspace import Workspace


def _marker(workspace: Workspace, owner: str) -> Path:
    return workspace.state("running") / f"{owner}.alive"


@contextmanager
def alive(workspace: Workspace, owner: str) -> Iterator[None]:
    """After an error the marker stays too: a server that failed may not have closed the runs."""
    marker = _marker(workspace, owner)
    with FileLock(marker.with_suffix(".lock")):
        marker.touch()
        yield
        forget(workspace, owner)


def dead_owners(workspace: Workspace) -> Iterator[str]:
    for marker in workspace.state("running").glob("*.alive"):
        try:
            with FileLock(marker.with_suffix(".lock"), blocking=False):
                yield marker.stem
        except Timeout:
            continue


def forget(workspace: Workspace, owner: str) -> None:
    marker = _marker(workspace, owner)
    marker.unlink(missing_ok=True)
    marker.with_suffix(".lock").unlink(missing_ok=True)


def end_with(pid: int) -> None:
    """Stop this process as soon as that one has died, however it died."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
