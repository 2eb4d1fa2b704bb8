"""`dendrolab assign` and `dendrolab export` for a notebook."""

import warnings
from pathlib import Path
from typing import Any

from dendrolab.io.text import FilePath
from dendrolab.sweep.reuse.export import export_groups
from dendrolab.sweep.reuse.reference import Reference, read_reference
from dendrolab.sweep.reuse.settings import ExportSettings, Format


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
