"""Folders of results: which one is a data set's own, and replacing what it holds."""

import glob
import itertools
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dendrolab.core.record import Files
from dendrolab.errors import OutputError
from dendrolab.storage.atomic import naming, write_files
from dendrolab.storage.manifest import MANIFEST, Entry, read_manifest, write_manifest
from dendrolab.storage.outputs import (
    check_writable,
    checksum,
    keep_if_edited,
    numbered,
    refuse_foreign,
    refuse_inputs,
)

RESULTS = Path("results")
_STAGING = ".dendrolab-staging"


@dataclass(frozen=True)
class Subject:
    """What a result is of. Only a result of the same subject may replace it.

    The paths in `sources` tell two data sets of one `name` apart. With none, the name is all.
    """

    flow: str
    name: str
    sources: Sequence[Path] = ()

    def is_in(self, entry: Entry, folder: Path) -> bool:
        if entry.flow != self.flow or entry.sources is None:
            return False
        if not self.sources:
            return not entry.sources and entry.name == self.name
        return _real_paths(_sources_of(entry, folder)) == _real_paths(self.sources)


class ResultsFolder:
    """Where one result goes. Make it before the work, as that checks the place.

    `inputs` are all the files that the work reads, and `expected` the names that it is sure to
    write. Others are checked when they are published.
    """

    def __init__(
        self,
        path: Path,
        subject: Subject,
        *,
        inputs: Iterable[Path | None] = (),
        expected: Iterable[str] = (),
    ) -> None:
        self.path = path
        self.subject = subject
        self._inputs = [*subject.sources, *filter(None, inputs)]
        check_writable(path)
        self._check(read_manifest(path), set(expected))

    def publish(self, files: Files) -> list[str]:
        """Put `files` in place of the subject's last ones. Returns what the user must be told.

        Everything is written aside first, so a full disk leaves the earlier results whole.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        staging = self.path / _STAGING
        with naming(self.path), FileLock(self.path / ".dendrolab-lock"):
            shutil.rmtree(staging, ignore_errors=True)  # What a killed command left.
            entries = read_manifest(self.path)
            replaced = self._check(entries, set(files))
            others = [entry for entry in entries if entry not in replaced]
            try:
                write_files(staging, files)
                notes = [note for entry in replaced for note in self._rescue(entry)]
                old = {name: sums for entry in replaced for name, sums in entry.files.items()}
                new = {name: [checksum(content)] for name, content in files.items()}
                # Old and new files are both listed while they move, in case of a kill.
                both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
                write_manifest(self.path, [*others, self._entry(both)])
                for name in files:
                    (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                    (staging / name).replace(self.path / name)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            _remove(self.path, old.keys() - new.keys())
            write_manifest(self.path, [*others, self._entry(new)])
        return notes

    def _check(self, entries: list[Entry], names: set[str]) -> list[Entry]:
        """The entries that must make way for files of these names."""
        replaced = [
            entry
            for entry in entries
            if entry.flow == self.subject.flow or names & entry.files.keys()
        ]
        ours = {name for entry in replaced for name in entry.files}
        refuse_inputs((self.path / name for name in sorted(names | ours)), self._inputs)
        for name in sorted(names):
            refuse_foreign(self.path / name, is_ours=name in ours)
        return replaced

    def _rescue(self, entry: Entry) -> list[str]:
        """Keep what replacing the entry would lose: edits, and all of another subject's result."""
        notes = []
        if entry.sources is not None:
            for name, checksums in entry.files.items():
                notes += keep_if_edited(self.path / name, checksums)
        present = [name for name in entry.files if (self.path / name).is_file()]
        if present and not self.subject.is_in(entry, self.path):
            other = Subject(entry.flow, entry.name, _sources_of(entry, self.path))
            aside = ResultsFolder(_free_folder(self.path, _folder_name(other)), other)
            notes += aside.publish({name: (self.path / name).read_bytes() for name in present})
            notes.append(f"the results that were in {self.path} are now in {aside.path}")
        return notes

    def _entry(self, files: dict[str, list[str]]) -> Entry:
        def portable(source: Path) -> str:
            # Data and results in the folder that the user works in are moved together.
            together = all(_plain(path).is_relative_to(Path.cwd()) for path in (source, self.path))
            return os.path.relpath(source, self.path) if together else str(_plain(source))

        sources = [portable(source) for source in self.subject.sources]
        return Entry(flow=self.subject.flow, name=self.subject.name, sources=sources, files=files)


def results_folder(
    out: Path | None,
    subject: Subject,
    *,
    inputs: Iterable[Path | None] = (),
    expected: Iterable[str] = (),
    nested: bool = False,
) -> ResultsFolder:
    """`out` itself; or the subject's own folder, in `out` if `nested` and else in `results/`."""
    if out is None or nested:
        check_writable(out or RESULTS)
        out = _own_folder(out or RESULTS, subject)
    return ResultsFolder(out, subject, inputs=inputs, expected=expected)


def _own_folder(parent: Path, subject: Subject) -> Path:
    """The folder that has the subject's last result, or else the first name that is free."""
    name = _folder_name(subject)
    usual = parent / name
    holders = read_manifest(usual)
    if any(subject.is_in(entry, usual) for entry in holders):
        return usual
    for manifest in sorted(parent.glob(f"*_{glob.escape(name)}*/{MANIFEST}")):
        with suppress(OutputError, OSError):  # Its own data set will report that.
            if any(
                subject.is_in(entry, manifest.parent) for entry in read_manifest(manifest.parent)
            ):
                return manifest.parent
    # What version 0.1 left names no source, and is most likely this data set's.
    if all(entry.sources is None and entry.flow == subject.flow for entry in holders):
        return usual
    difference = next(_differences(subject, holders[0], usual), subject.flow)
    return _free_folder(parent, f"{difference}_{name}")


def _folder_name(subject: Subject) -> str:
    return Path(subject.name).name.strip(". ") or "data"


def _free_folder(parent: Path, name: str) -> Path:
    return next(parent / free for free in numbered(name) if not os.path.lexists(parent / free))


def _differences(subject: Subject, holder: Entry, folder: Path) -> Iterator[str]:
    """The parts of the subject's path that the holder's lacks, nearest the file first."""
    for ours, theirs in zip(subject.sources, _sources_of(holder, folder), strict=False):
        mine, other = _plain(ours), _plain(theirs)
        pairs = itertools.zip_longest(mine.parts[-2:0:-1], other.parts[-2:0:-1])
        yield from (part.strip(". ") for part, taken in pairs if part and part != taken)
        if mine.name != other.name:
            yield mine.name.replace(".", "_").strip("_")


def _sources_of(entry: Entry, folder: Path) -> list[Path]:
    return [_plain(folder / source) for source in entry.sources or ()]


def _plain(path: Path) -> Path:
    """Absolute, with links left as they are: one that now leads to newer data is the same path."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _real_paths(paths: Iterable[Path]) -> set[Path]:
    return {path.resolve() for path in paths}


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        if not (folder / name).is_dir():
            (folder / name).unlink(missing_ok=True)
    for parent in sorted({up for name in names for up in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # It still holds other files.
            (folder / parent).rmdir()
