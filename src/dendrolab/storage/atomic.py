"""Writing so that a failure leaves no half-written file. Users' results go through `outputs`."""

import os
import platform
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dendrolab.core.record import Files

_PARTIAL = re.compile(r"\.(?P<host>.*)-(?P<pid>[0-9]{1,9})-[0-9a-f]{32}\.partial")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file by itself."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, error.filename or str(path)) from error


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Open `path` for writing. It appears, or is replaced, only when the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    partial = path.with_name(f".{platform.node()}-{os.getpid()}-{uuid.uuid4().hex}.partial")
    try:
        with naming(path), partial.open("w+b") as handle:
            yield handle
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _remove_abandoned(folder: Path) -> None:
    """Remove the partial files of this machine's processes that were killed."""
    for partial in folder.glob(".*.partial"):
        import psutil

        name = _PARTIAL.fullmatch(partial.name)
        if name and name["host"] == platform.node() and not psutil.pid_exists(int(name["pid"])):
            with suppress(OSError):  # It is another user's, or has just been removed.
                partial.unlink()


def write_record(path: Path, content: bytes) -> None:
    """Write a small file that even a power cut must leave whole."""
    with atomic_file(path) as handle:
        handle.write(content)
        handle.flush()
        os.fsync(handle.fileno())


def write_files(folder: Path, files: Files) -> None:
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
