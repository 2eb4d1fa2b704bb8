"""`dendrolab assign` and `dendrolab export` for a notebook."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from dendrolab.io.text import FilePath
from dendrolab.sweep.readers.objects import known_numbers
from dendrolab.sweep.reuse.assign import COLUMNS, assign_to
from dendrolab.sweep.reuse.export import export_groups
from dendrolab.sweep.reuse.newcomers import read_newcomers
from dendrolab.sweep.reuse.reference import Reference, read_reference
from dendrolab.sweep.reuse.settings import ExportSettings, Format


def assign(new: Any, to: FilePath, *, threads: int | None = None) -> pd.DataFrame:
    """Place new sequences or samples in a result's groups, as `dendrolab assign` does.

    Parameters
    ----------
    new
        Sequences or measurements, in any form that `find_groups` takes, or a file's path.
    to
        The folder that `dendrolab run` or `Groups.save` wrote.
    threads
        By default, every core.

    Returns
    -------
    A row per item by `id`: its `cluster` (0 for none), each level's, the `nearest` known item and
    a `confidence`.

    Examples
    --------
    >>> from dendrolab import assign, find_groups
    >>> _ = find_groups({"a": [0, 1], "b": [1, 0], "c": [9, 8], "d": [8, 9]}, k=2).save("four")
    >>> assign({"near": [9, 9], "far": [50, -50]}, "four")["cluster"].tolist()
    [2, 0]
    """
    return assigned_frame(read_reference(Path(to)), new, threads)


def assigned_frame(reference: Reference, new: Any, threads: int | None) -> pd.DataFrame:
    assigned = assign_to(reference, read_newcomers(new, reference.facts), threads)
    for note in assigned.notes:
        warnings.warn(note, stacklevel=3)
    table = pd.DataFrame(assigned.rows, columns=list(COLUMNS)).set_index("id")
    numbers = None if isinstance(new, str | PathLike) else known_numbers(new, tuple(table.index))
    return table if numbers is None else table.set_axis(pd.Index(numbers, name="id"))


def export(result: FilePath, format: Format, **options: Any) -> list[Path]:
    """Write a result's groups for other programs, as `dendrolab export` does.

    Parameters
    ----------
    result
        The folder that `dendrolab run` or `Groups.save` wrote.
    format
        "fasta", "alignment", "hmm" or "network".
    **options
        `level`, `cluster`, `out` and `threads`, as the command's flags.

    Returns
    -------
    The paths of the files.

    Examples
    --------
    >>> from dendrolab import export, find_groups
    >>> _ = find_groups({"a": [0, 1], "b": [1, 0], "c": [9, 8], "d": [8, 9]}, k=2).save("four")
    >>> [path.name for path in export("four", "network")]
    ['requested.graphml']
    """
    return exported_paths(read_reference(Path(result)), result=result, format=format, **options)


def exported_paths(reference: Reference, **options: Any) -> list[Path]:
    exported = export_groups(reference, ExportSettings.from_options(options))
    for note in exported.notes:
        warnings.warn(note, stacklevel=3)
    return [exported.folder / name for name in sorted(exported.files)]
