"""GCT 1.2 and 1.3, whose second line says which rows and columns are metadata."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from dendrolab.core.features import Features
from dendrolab.errors import InputError, name_some
from dendrolab.io.sheets import open_sheet
from dendrolab.io.tables import Table, read_table
from dendrolab.io.text import FilePath
from dendrolab.sweep.readers.features import Axis, read_features

_VERSIONS = frozenset({"#1.2", "#1.3"})


def is_gct(table: Table) -> bool:
    return not _VERSIONS.isdisjoint(table.preamble)


def read_gct(path: FilePath, *, cluster: Axis | None, labelled: Collection[str]) -> Features:
    """The matrix without its metadata, which may well be numbers."""
    source, _ = open_sheet(path)
    version = next(at for at, (_, cells) in enumerate(source()) if cells[0] in _VERSIONS)
    rows = source()
    top = list(islice(rows, version + 2))
    sizes = " ".join(top[-1][1]).split()
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{path}: the second line of a GCT file must give its sizes")
    # Version 1.2 always has one column of metadata, the description.
    genes, samples, metadata_columns, metadata_rows = map(int, [*sizes, "1", "0"][:4])
    metadata = list(islice(rows, 1, 1 + min(metadata_rows, 2**31)))
    table = read_table(path, hidden={line for line, _ in (*top, *metadata)})
    features = read_features(table, cluster=cluster, labelled=labelled, metadata=metadata_columns)

    found = sum(1 for _ in table.rows()), table.width - 1 - metadata_columns
    if found != (genes, samples):
        raise InputError(
            f"{path}, line {top[-1][0]}: {genes:,} rows by {samples:,} columns of data are "
            f"announced, but there are {found[0]:,} by {found[1]:,}"
        )
    if not metadata:
        return features
    note = f"Rows of metadata were left out: {name_some(cells[0] for _, cells in metadata)}."
    return replace(features, notes=(*features.notes, note))
