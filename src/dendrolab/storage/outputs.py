"""Writing results, so that a failure leaves no half-written file."""

import json
import os
import platform
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dendrolab.core.record import Files
from dendrolab.errors import InputError

MANIFEST = ".dendrolab-files.json"
_STAGING = ".dendrolab-staging"
_PARTIAL = re.compile(r"\.(?P<host>.*)-(?P<pid>[0-9]{1,9})-[0-9a-f]{32}\.partial")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A failed write names no file by itself."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, error.filename or str(path)) from error


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Open `path` for writing. It appears, or is replaced, only when the block succeeds."""
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        with path.open("wb") as handle:
            yield handle
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    partial = path.with_name(f".{platform.node()}-{os.getpid()}-{uuid.uuid4().hex}.partial")
    try:
        with _naming(path), partial.open("wb") as handle:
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


def check_writable(folder: Path) -> None:
    """Refuse a results folder before the work rather than after it. Nothing is created."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, not a folder; choose another --out")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"the folder {existing} cannot be written to; choose another --out")


def write_files(folder: Path, files: Files) -> None:
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def publish(folder: Path, files: Files, *, owner: str) -> None:
    """Make `files` the results in `folder`, in place of those that the flow `owner` left there.

    Everything is written aside first, so a full disk leaves the earlier results whole. A manifest
    tells our files from the user's, which are never removed or overwritten.
    """
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    staging = folder / _STAGING
    with _naming(folder), FileLock(folder / ".dendrolab-lock"):
        shutil.rmtree(staging, ignore_errors=True)  # What a killed command left.
        owners = _read_manifest(folder)
        for name in files.keys() - owners.keys():
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} was not written by dendrolab and would be overwritten; "
                    "move it or choose another --out"
                )
        stale = {name for name in owners.keys() - files.keys() if owners[name] == owner}
        owners |= dict.fromkeys(files, owner)
        try:
            write_files(staging, files)
            # Old and new names are both listed while files move, in case of a kill.
            _write_manifest(folder, owners)
            for name in files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(folder / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        _remove(folder, stale)
        _write_manifest(folder, {name: owners[name] for name in owners.keys() - stale})


def _read_manifest(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    owners: dict[str, str] = json.loads(path.read_bytes()) if path.exists() else {}
    # A results folder may come from someone else, and its list decides what gets deleted.
    inside = folder.resolve()
    return {
        name: owner
        for name, owner in owners.items()
        if (folder / name).parent.resolve().is_relative_to(inside)
    }


def _write_manifest(folder: Path, owners: dict[str, str]) -> None:
    with atomic_file(folder / MANIFEST) as handle:
        handle.write(json.dumps(owners, indent=0, sort_keys=True).encode())


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
    for parent in sorted({up for name in names for up in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # It still holds other files.
            (folder / parent).rmdir()
