"""Finished steps, kept on disk so that they are not done again."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from dendrolab.errors import InputError
from dendrolab.storage.atomic import atomic_file
from dendrolab.storage.workspace import Workspace

Result = TypeVar("Result")

DEFAULT_LIMIT_GIB = 5


class Cache:
    """Pickles by key. Past the size limit, the least recently used go first.

    With `force`, nothing is found, and fresh results replace the stored ones.
    """

    def __init__(self, workspace: Workspace, *, force: bool = False) -> None:
        self.folder = workspace.state("cache")
        self.force = force
        try:
            self.limit = int(float(os.getenv("DENDROLAB_CACHE_GIB", DEFAULT_LIMIT_GIB)) * 2**30)
        except ValueError as error:
            raise InputError(f"DENDROLAB_CACHE_GIB must be a number: {error}") from None

    def load(self, key: str) -> Any | None:
        if self.force:
            return None
        path = self.folder / key
        try:
            with path.open("rb") as handle:
                value = pickle.load(handle)
            os.utime(path)
        except Exception:  # Missing, or damaged in any way: it is computed again.
            return None
        return value

    def save(self, key: str, value: object) -> None:
        # A full disk must not cost the result in hand.
        with suppress(OSError):
            with atomic_file(self.folder / key) as handle:
                pickle.dump(value, handle, protocol=5)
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
