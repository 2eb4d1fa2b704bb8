"""The one rule for writing results.

A result replaces only what dendrolab wrote and nobody has changed since. An edited file is first
renamed. An input, or a file from elsewhere, is refused before the work.

`OutputFile` applies this to one file, and `folders.ResultsFolder` to a folder of them.
"""

import hashlib
import itertools
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dendrolab.errors import OutputError
from dendrolab.io.text import sha256_of
from dendrolab.storage.atomic import atomic_file, write_record


class OutputFile:
    """A file that the user asked for. Make it before the work, as that checks the path.

    A hidden file beside it holds its checksum. `notes` are for the user, once it is written.
    """

    def __init__(self, path: Path, *, inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self.notes: list[str] = []
        if path.is_dir():
            raise OutputError(f"{path} is a folder; --out names the file to write")
        self._target = path.resolve()
        self._checksums = self._target.with_name(f".{self._target.name}.dendrolab")
        refuse_inputs([path], inputs)
        if not _is_stream(path):
            check_writable(self._target.parent if path.is_symlink() else path.parent)
            refuse_foreign(path, is_ours=self._checksums.exists())

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file appears, or is replaced, only when the block succeeds."""
        if _is_stream(self.path):
            with self.path.open("ab") as handle:
                yield handle
            return
        with atomic_file(self.path) as handle:
            yield handle
            handle.flush()
            new = sha256_of(Path(handle.name))
            refuse_foreign(self.path, is_ours=self._checksums.exists())
            old = self._checksums.read_bytes().split() if self._checksums.exists() else []
            written = [checksum.decode("latin-1") for checksum in old]
            self.notes += keep_if_edited(self._target, written)
            # Both hold until the file has moved, in case of a kill.
            write_record(self._checksums, "\n".join([*written, new]).encode("latin-1"))
        write_record(self._checksums, new.encode())


def _is_stream(path: Path) -> bool:
    """A pipe, a device, or an open file such as /dev/stdout, which is written to where it is."""
    is_descriptor = path.parent in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
    return path.exists() and (is_descriptor or not path.is_file())


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_writable(folder: Path) -> None:
    """Refuse a results folder before the work rather than after it. Nothing is created."""
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise OutputError(f"{existing} is a file, not a folder; choose another --out")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise OutputError(f"the folder {existing} cannot be written to; choose another --out")


def refuse_inputs(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    read = [given for given in inputs if given.is_file()]
    for path in paths:
        if path.is_file() and any(map(path.samefile, read)):
            raise OutputError(f"{path} is an input and would be overwritten; choose another --out")


def refuse_foreign(path: Path, *, is_ours: bool) -> None:
    if path.is_dir() or (_holds_anything(path) and not is_ours):
        raise OutputError(
            f"{path} was not written by dendrolab and would be overwritten; "
            "move it or choose another --out"
        )


def keep_if_edited(path: Path, written: Collection[str]) -> list[str]:
    """Rename the file unless it has one of the checksums `written`. Returns what to tell."""
    if not _holds_anything(path) or sha256_of(path) in written:
        return []
    kept = next(
        candidate
        for label in numbered("edited")
        if not os.path.lexists(candidate := path.with_name(f"{path.stem}.{label}{path.suffix}"))
    )
    path.rename(kept)
    return [f"{path.name} had been edited, and is kept as {kept}"]


def numbered(name: str) -> Iterator[str]:
    """name, name-2, name-3, ..."""
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))


def _holds_anything(path: Path) -> bool:
    # Scripts often make an empty file to reserve its name.
    return path.is_file() and path.stat().st_size > 0
