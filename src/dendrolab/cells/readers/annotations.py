"""The tables that describe a count matrix's cells and genes, as in the Eoulsan module."""

from collections.abc import Sequence
from pathlib import Path

from dendrolab.cells.counts import SIZE_FACTORS, Annotations
from dendrolab.core.arrays import Floats
from dendrolab.errors import InputError, name_some
from dendrolab.io.tables import Table, read_table
from dendrolab.io.text import note_line

_CELL_KEY = "SampleName"


def read_cell_table(path: Path, cells: Sequence[str]) -> tuple[Annotations, Floats | None]:
    """The rows for `cells`, matched by `SampleName` or else by their names, and size factors."""
    table = read_table(path)
    annotations, lines = _matched(table, cells, "cell")
    factors = annotations.column(SIZE_FACTORS)
    return annotations, table.numbers(factors, lines) if factors else None


def read_gene_table(path: Path, genes: Sequence[str]) -> Annotations:
    """The rows for `genes`, matched by the column that holds their names."""
    return _matched(read_table(path), genes, "gene")[0]


def _matched(table: Table, ids: Sequence[str], what: str) -> tuple[Annotations, list[int]]:
    header, wanted = table.header, set(ids)
    if table.width == 2 and table.preamble and header[0] in wanted:
        # R heads a single column with a single word, which was taken for a title.
        header, table = ("", table.preamble[-1]), table.without_header()
    body = list(table.rows(ragged=True))
    key = max(
        range(len(header)),
        key=lambda at: (header[at] == _CELL_KEY, len(wanted & {cells[at] for _, cells in body})),
    )
    lines: dict[str, int] = {}
    rows = {}
    for line, cells in body:
        note_line(lines, cells[key], line, table.path)
        rows[cells[key]] = cells
    strays = {
        "the matrix": [name for name in ids if name not in rows],
        "this table": [name for name in rows if name not in wanted],
    }
    if any(strays.values()):
        causes = (
            f"{len(names):,} only in {place} ({name_some(names, 3)})"
            for place, names in strays.items()
            if names
        )
        raise InputError(
            f"{table.path}: the {what} names do not match the matrix's: {'; '.join(causes)}"
        )
    columns: dict[str, tuple[str, ...]] = {}
    in_order = zip(*(rows[name] for name in ids), strict=True)
    for index, (heading, column) in enumerate(zip(header, in_order, strict=True)):
        # The names come first in the output, so a first column that repeats them is not kept.
        if index or column != tuple(ids):
            usable = heading and heading not in columns
            columns[heading if usable else f"column_{index + 1}"] = column
    heading = "" if header[0] in columns else header[0]
    return Annotations(tuple(ids), columns, heading), [lines[name] for name in ids]
