"""Data sets known by name: bundled, found in `DENDROLAB_DATA`, or downloaded once."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dendrolab import data
from dendrolab.core.dataset import Labels
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, name_some, unknown_choice
from dendrolab.io.fasta import IdStyle
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.io.text import sha256_of

DATA_VARIABLE = "DENDROLAB_DATA"
PACKAGE_DATA = Path(data.__file__).parent
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Entry:
    """One data set of `catalogue.toml`, which explains the fields."""

    file: str
    about: str
    credit: str
    ids: IdStyle = "full"
    first: int | None = None
    levels: Sequence[dict[str, Any]] = ()

    @property
    def files(self) -> list[str]:
        """The sequences, then any label files."""
        return [self.file, *(level["file"] for level in self.levels if "file" in level)]


@cache
def _contents() -> dict[str, Any]:
    return tomllib.loads((PACKAGE_DATA / "catalogue.toml").read_text(encoding="utf-8"))


def is_catalogued(name: str) -> bool:
    """Whether a data set has this name."""
    return name in _contents()["datasets"]


def entry(name: str) -> Entry:
    """The data set with this name."""
    if not is_catalogued(name):
        raise unknown_choice("data set", name, _contents()["datasets"])
    return Entry(**_contents()["datasets"][name])


def labels_of(dataset: Entry, sequences: Sequences) -> Labels:
    """The data set's known classes: from a label file, or from the identifiers or descriptions."""
    labels = {}
    for level in dataset.levels:
        if "file" in level:
            (path,) = fetch(level["file"])
            matched, _ = match_labels(read_labels(path, sequences.ids), sequences.ids, path)
            (found,) = matched.values()
        else:
            texts = sequences.descriptions if level.get("described") else sequences.ids
            matches = (re.search(level["pattern"], text) for text in texts)
            found = {
                name: match[0] if match else "other"
                for name, match in zip(sequences.ids, matches, strict=True)
            }
        names = level.get("names", {})
        labels[level["name"]] = {name: names.get(label, label) for name, label in found.items()}
    return labels


def fetch(*files: str) -> list[Path]:
    """Where the catalogued files are on this computer, after checking their SHA-256.

    If `DENDROLAB_DATA` is set they are read from that folder, and nothing is downloaded.
    """
    remote = {file: _contents()["files"][file] for file in files if file in _contents()["files"]}
    if folder := os.environ.get(DATA_VARIABLE):
        _check_folder(Path(folder), remote)
    elif remote:
        folder = _download(remote)
    return [Path(folder or "", file) if file in remote else PACKAGE_DATA / file for file in files]


def _address(file: dict[str, str]) -> str:
    return f"{_contents()['origins'][file['origin']]}/{file['path']}"


def _needed(files: dict[str, dict[str, str]]) -> str:
    return "".join(f"\n  {name}  from  {_address(file)}" for name, file in files.items())


def _check_folder(folder: Path, files: dict[str, dict[str, str]]) -> None:
    if missing := {name: file for name, file in files.items() if not (folder / name).is_file()}:
        raise InputError(
            f"{DATA_VARIABLE} names {folder}, which lacks these files; put them there, or unset "
            f"{DATA_VARIABLE} to download them:{_needed(missing)}"
        )
    changed = [name for name, file in files.items() if sha256_of(folder / name) != file["sha256"]]
    if changed:
        raise InputError(
            f"{folder}: the SHA-256 of {name_some(changed)} is not the catalogue's; "
            f"get a fresh copy from {_address(files[changed[0]])}"
        )


def _download(files: dict[str, dict[str, str]]) -> str:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    store = pooch.create(
        path=pooch.os_cache("dendrolab"),
        base_url="",
        registry={name: file["sha256"] for name, file in files.items()},
        urls={name: _address(file) for name, file in files.items()},
    )
    for name in files:
        try:
            store.fetch(name, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS))
        except (OSError, ValueError) as error:
            cause = "its SHA-256 differs" if type(error) is ValueError else type(error).__name__
            raise InputError(
                f"could not download {name} ({cause}). Put these files in a folder, under these "
                f"paths, and set {DATA_VARIABLE} to it:{_needed(files)}"
            ) from None
    return str(store.abspath)
