"""The hidden list, in a results folder, of the results that it holds and of their files."""

import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from dendrolab.errors import OutputError
from dendrolab.storage.atomic import write_record

MANIFEST = ".dendrolab-files.json"


class Entry(BaseModel):
    """One flow's result for one data set.

    `sources` are taken from the folder. `files` has the checksums that each file may have. Version
    0.1 recorded neither, so its entries have no `sources`, and no checksum for any file.
    """

    flow: str
    name: str
    sources: list[str] | None
    files: dict[str, list[str]]


_FORMATS: TypeAdapter[list[Entry] | dict[str, str]] = TypeAdapter(list[Entry] | dict[str, str])


def read_manifest(folder: Path) -> list[Entry]:
    path = folder / MANIFEST
    if not path.exists():
        return []
    try:
        listed = _FORMATS.validate_python(json.loads(path.read_bytes()))
    except ValueError:
        raise OutputError(
            f"{path} is damaged, so dendrolab cannot tell its own files from yours; "
            f"move {folder} away or choose another --out"
        ) from None
    entries = _from_flows_by_file(listed) if isinstance(listed, dict) else listed
    # A results folder may come from someone else, and its list decides what gets deleted.
    inside = folder.resolve()
    for entry in entries:
        entry.files = {
            name: checksums
            for name, checksums in entry.files.items()
            if not Path(name).is_absolute()
            and ".." not in Path(name).parts
            and (folder / name).parent.resolve().is_relative_to(inside)
        }
    return entries


def _from_flows_by_file(flows: dict[str, str]) -> list[Entry]:
    return [
        Entry(
            flow=flow,
            name="before-0.2",
            sources=None,
            files={name: [] for name in flows if flows[name] == flow},
        )
        for flow in dict.fromkeys(flows.values())
    ]


def write_manifest(folder: Path, entries: list[Entry]) -> None:
    listed = [entry.model_dump() for entry in entries]
    write_record(folder / MANIFEST, json.dumps(listed, indent=1, sort_keys=True).encode())
