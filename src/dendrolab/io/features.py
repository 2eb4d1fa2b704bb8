"""Tables of measurements, such as genes by samples."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import Literal

import numpy as np

from dendrolab.core.features import Features
from dendrolab.core.identifiers import check_ids, numbered_ids
from dendrolab.errors import InputError, name_some
from dendrolab.io.columns import read_columns, row_ids
from dendrolab.io.numbers import is_number, is_text
from dendrolab.io.tables import Table

Axis = Literal["rows", "columns"]

# featureCounts puts these numbers, which are not measurements, before its samples.
_GENE_COORDINATES = ("Chr", "Start", "End", "Strand", "Length")
_FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]+(?:[eE][+-]?[0-9]+)?")


def read_features(
    table: Table, *, cluster: Axis | None = None, labelled: Collection[str] = ()
) -> Features:
    """The items along the `cluster` axis; a missing value is NaN.

    Without `cluster` the items are the rows, unless more of the `labelled` identifiers name
    columns. Columns of text are left out, with a note.
    """
    _check_header(table)
    named = _has_row_names(table)
    measured = [column for column in range(named, table.width) if _is_measured(table, column)]
    if not measured:
        raise InputError(
            f"{table.path}: not FASTA, a hit table, a distance matrix or a table of numbers"
        )
    columns = read_columns(table, text=[0] if named else [], numbers=measured)
    headings = tuple(table.header[column] for column in measured)
    rows = columns.names if named else numbered_ids(len(columns.values))

    why = ""
    if cluster is None:
        known = set(labelled)
        by_labels = len(known.intersection(headings)) > len(known.intersection(rows))
        cluster = "columns" if by_labels else "rows"
        why = ", which the labels name" if by_labels else "; --cluster columns does the reverse"
    if cluster == "rows":
        ids, names, values = row_ids(table, columns) if named else rows, headings, columns.values
    else:
        _check_headings(table, headings)
        names = tuple(rows[code] for code in columns.codes[0]) if named else rows
        ids, values = headings, np.ascontiguousarray(columns.values.T)

    notes = [f"The table's {len(ids):,} {cluster} were clustered{why}."]
    if not named:
        notes.append("The first column holds measurements, so the rows were numbered from 1.")
    if skipped := sorted(set(range(named, table.width)) - set(measured)):
        left_out = name_some(table.header[column] for column in skipped)
        notes.append(f"Columns of annotation were left out: {left_out}.")
    return Features(ids, names, values, tuple(notes))


def _check_header(table: Table) -> None:
    """Numbers may name columns (times, doses), but then something must show that they do."""
    names = table.header[1:]
    if not table.sample or table.has_id_heading or not all(map(is_number, names)):
        return
    counts = [int(name) for name in names if name.isdigit()]
    if len(counts) == len(names) > 3 and all(a < b for a, b in pairwise(counts)):
        return
    if names:
        raise InputError(
            f"{table.path}: the first row holds numbers where column names are expected; add a "
            "header, or head the first column 'id' if these are the names"
        )


def _has_row_names(table: Table) -> bool:
    firsts = [cells[0] for _, cells in table.sample]
    measured = not any(map(is_text, firsts)) and any(map(_FRACTION.fullmatch, firsts))
    return table.has_id_heading or not measured


def _is_measured(table: Table, column: int) -> bool:
    """Whether most of a column's first cells are numbers; a stray word is then an error."""
    if column <= len(_GENE_COORDINATES) and table.header[1:6] == _GENE_COORDINATES:
        return False
    cells = [row[column] for _, row in table.sample[:15] if column < len(row)]
    if not table.header[column] and not any(cells):
        return False
    words = sum(map(is_text, cells))
    return not words or words <= sum(map(is_number, cells))


def _check_headings(table: Table, headings: tuple[str, ...]) -> None:
    if "" in headings:
        raise InputError(f"{table.path}: a column of numbers has no name in the header")
    try:
        check_ids(headings, len(headings))
    except InputError as error:
        raise InputError(f"{table.path}: the header has {error}") from None
