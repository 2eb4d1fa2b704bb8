"""Tables of measurements, such as genes by samples."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import compress, pairwise
from typing import Literal

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.features import Features
from dendrolab.core.identifiers import check_ids, numbered_ids, numbered_repeats
from dendrolab.errors import InputError, name_some
from dendrolab.io.columns import check_row_names, read_columns
from dendrolab.io.numbers import is_number, is_text
from dendrolab.io.tables import ID_HEADING, Table
from dendrolab.sweep.readers.annotations import TOTAL, annotation_columns

Axis = Literal["rows", "columns"]

# The rows in which HTSeq and STAR total the reads that belong to no gene.
_UNCOUNTED_READS = re.compile(
    r"__(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)"
)
_FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]+(?:[eE][+-]?[0-9]+)?")


def read_features(
    table: Table, *, cluster: Axis | None = None, labelled: Collection[str] = (), metadata: int = 0
) -> Features:
    """The items along the `cluster` axis; a missing value is NaN.

    Without `cluster` the items are the rows, unless more of the `labelled` identifiers name
    columns. Annotations and totals are left out, with a note. So are the `metadata` columns that
    a format puts after its identifiers.
    """
    table = replace(table, allows_infinity=True)
    key = 0 if metadata else _id_column(table)
    annotations = annotation_columns(table.header).union(range(1, min(metadata + 1, table.width)))
    others = [column for column in range(table.has_row_numbers, table.width) if column != key]
    measured = [
        column for column in others if column not in annotations and _is_measured(table, column)
    ]
    if not (measured and table.sample):
        raise InputError(
            f"{table.path}: not FASTA, a hit table, a distance matrix or a table of numbers"
        )
    headings = tuple(table.header[column] for column in measured)
    _check_header(table, headings)
    columns = read_columns(table, text=[] if key is None else [key], numbers=measured)
    values = columns.values
    rows = numbered_ids(len(values)) if key is None else columns.texts(0)

    if axis_of(rows, headings, cluster, labelled) == "columns":
        _check_headings(table, headings)
    elif key is not None and ("" in rows or _mostly_repeats(rows)):
        check_row_names(table, key, rows)
    left_out = [table.header[column] for column in sorted(set(others) - set(measured))]
    features = features_of(rows, headings, values, left_out, cluster=cluster, labelled=labelled)
    if key is None:
        done, *notes = features.notes
        numbered = "No column holds identifiers, so the rows were numbered from 1."
        return replace(features, notes=(done, numbered, *notes))
    return features


def axis_of(
    rows: Iterable[str], headings: Iterable[str], cluster: Axis | None, labelled: Collection[str]
) -> Axis:
    known = set(labelled)
    by_labels = len(known.intersection(headings)) > len(known.intersection(rows))
    return cluster or ("columns" if by_labels else "rows")


def features_of(
    rows: tuple[str, ...],
    headings: tuple[str, ...],
    values: Floats,
    annotations: Iterable[str],
    *,
    cluster: Axis | None,
    labelled: Collection[str],
) -> Features:
    """Turn the measurements so that the items are rows. `annotations` are columns left out."""
    axis = axis_of(rows, headings, cluster, labelled)
    why = ", which the labels name" if axis == "columns" else "; --cluster columns does the reverse"
    left_out = list(annotations)
    totals = np.array([bool(_UNCOUNTED_READS.fullmatch(name)) for name in rows])
    totals[-1] |= bool(TOTAL.fullmatch(rows[-1]))
    if totals.any() and not totals.all():
        left_out += compress(rows, totals)
        rows, values = tuple(compress(rows, ~totals)), values[~totals]
    notes = []
    repeated = [name for name, count in Counter(rows).items() if count > 1 and name]
    if repeated and (axis == "columns" or not _mostly_repeats(rows)):
        rows = numbered_repeats(rows)
        notes.append(f"Repeated row names were numbered (.1, .2): {name_some(repeated)}.")
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        notes.append(
            f"Infinite values ({infinite.sum():,}), such as the log of 0, count as missing in "
            f"{name_some(compress(rows, infinite.sum(axis=1) > 0))}."
        )
    if axis == "columns":
        rows, headings, values = headings, rows, np.ascontiguousarray(values.T)
    notes.insert(0, f"The table's {len(rows):,} {axis} were clustered{'' if cluster else why}.")
    if left_out:
        notes.append(f"Annotations and totals were left out: {name_some(left_out)}.")
    return Features(rows, headings, values, tuple(notes))


def _mostly_repeats(names: tuple[str, ...]) -> bool:
    """Such a column holds classes, or the table has a row per measurement rather than per item."""
    return 2 * len(set(names)) <= len(names)


def _check_header(table: Table, names: tuple[str, ...]) -> None:
    """Numbers may name columns (times, doses), but then something must show that they do."""
    if table.has_id_heading or not all(map(is_number, names)):
        return
    counts = [int(name) for name in names if name.isdigit()]
    if not (len(counts) == len(names) > 3 and all(a < b for a, b in pairwise(counts))):
        raise InputError(
            f"{table.path}: the first row holds numbers where column names are expected; add a "
            "header, or head the first column 'id' if these are the names; for a square matrix of "
            "distances, give --kind distances"
        )


def _id_column(table: Table) -> int | None:
    """The first column, unless it holds row numbers or measurements and a later one has names."""
    firsts = [cells[0] for _, cells in table.sample]
    if table.has_row_numbers:
        return _column_of_names(table) or 0
    if table.has_id_heading or any(map(is_text, firsts)):
        return 0
    for column, heading in enumerate(table.header):
        if heading and ID_HEADING.fullmatch(heading):
            return column
    if not any(map(_FRACTION.fullmatch, firsts)):
        return 0
    return _column_of_names(table)


def _column_of_names(table: Table) -> int | None:
    for column in range(1, table.width):
        names = {cells[column] for _, cells in table.sample if column < len(cells)}
        if len(names) == len(table.sample) and any(map(is_text, names)):
            return column
    return None


def _is_measured(table: Table, column: int) -> bool:
    """Whether most of a column's first cells are numbers; a stray word is then an error."""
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
