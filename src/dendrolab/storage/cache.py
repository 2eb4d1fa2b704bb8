"""Finished steps, kept on disk so that they are not done again."""

import os
import pickle
import stat
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from dendrolab.errors import InputError
from dendrolab.storage.atomic import atomic_file
from dendrolab.storage.workspace import Workspace

Result = TypeVar("Result")

DEFAULT_LIMIT_GIB = 5
_CHECKSUM_BYTES = 4
_BLOCK = 2**20


class Cache:
    """Pickles by key. Past the size limit, the least recently used go first.

    Loading a pickle can run code, so none is loaded that another user could have written.
    With `force`, nothing is found, and fresh results replace the stored ones.
    """

    def __init__(self, workspace: Workspace, *, force: bool = False) -> None:
        self.folder = workspace.private("cache")
        self.is_trusted = _is_ours_alone(self.folder.stat())
        self.force = force
        try:
            self.limit = int(float(os.getenv("DENDROLAB_CACHE_GIB", DEFAULT_LIMIT_GIB)) * 2**30)
        except ValueError as error:
            raise InputError(f"DENDROLAB_CACHE_GIB must be a number: {error}") from None

    @property
    def notes(self) -> list[str]:
        reason = "is not used, as other users can write to it; delete it to get a private one"
        return [] if self.is_trusted else [f"the cache {self.folder} {reason}"]

    def load(self, key: str) -> Any | None:
        if self.force or not self.is_trusted:
            return None
        path = self.folder / key
        try:
            with path.open("rb") as handle:
                if not (_is_ours_alone(os.fstat(handle.fileno())) and _is_whole(handle, key)):
                    return None
                value = pickle.load(handle)
            os.utime(path)
        except Exception:  # Missing, or damaged in any way: it is computed again.
            return None
        return value

    def save(self, key: str, value: object) -> None:
        if not self.is_trusted:
            return
        # A full disk must not cost the result in hand.
        with suppress(OSError):
            with atomic_file(self.folder / key) as handle:
                os.fchmod(handle.fileno(), 0o600)
                handle.seek(_CHECKSUM_BYTES)
                pickle.dump(value, handle, protocol=5)
                checksum = _checksum(handle, key)
                handle.seek(0)
                handle.write(checksum)
            self._shrink_to(self.limit)

    def remember(self, key: str, compute: Callable[[], Result]) -> Result:
        value = self.load(key)
        if value is None:
            value = compute()
            self.save(key, value)
        return cast(Result, value)

    def size(self) -> int:
        return sum(size for _, size, _ in self._entries())

    def clear(self) -> None:
        self._shrink_to(-1)

    def _entries(self) -> list[tuple[float, int, str]]:
        entries = []
        for entry in os.scandir(self.folder):
            with suppress(FileNotFoundError):  # Another command has just removed it.
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        return entries

    def _shrink_to(self, limit: int) -> None:
        kept = 0
        for _, size, path in sorted(self._entries(), reverse=True):
            if kept + size > limit:
                Path(path).unlink(missing_ok=True)
            else:
                kept += size


def _is_ours_alone(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _checksum(entry: BinaryIO, key: str) -> bytes:
    """Of the key and the pickle. It guards against accidents, so a quick one will do."""
    entry.seek(_CHECKSUM_BYTES)
    value = zlib.crc32(key.encode())
    while block := entry.read(_BLOCK):
        value = zlib.crc32(block, value)
    return value.to_bytes(_CHECKSUM_BYTES)


def _is_whole(entry: BinaryIO, key: str) -> bool:
    """Leaves the file at the start of its pickle."""
    expected = _checksum(entry, key)
    entry.seek(0)
    return entry.read(_CHECKSUM_BYTES) == expected
