"""A table of single-cell counts, as counting programs and archives write it."""

import re
from pathlib import Path

from scipy.sparse import csr_array

from dendrolab.cells.counts import Annotations
from dendrolab.cells.readers.orientation import Axis, oriented
from dendrolab.cells.readers.parts import Parts
from dendrolab.errors import InputError
from dendrolab.io.columns import check_row_names, read_columns
from dendrolab.io.numbers import is_number, is_text
from dendrolab.io.tables import Table, read_table

# Columns that may hold numbers and yet describe the genes, as those of featureCounts do.
_GENE_HEADING = re.compile(
    r"(?:gene[ _.]?)?(?:chr|chrom|chromosome|start|end|strand|length|entrez(?:gene)?[ _.]?(?:id)?)",
    re.IGNORECASE,
)


def read_count_table(path: Path, cells_in: Axis | None = None) -> Parts:
    """A table of genes by cells, or of cells by genes. Further columns may describe the rows."""
    table = read_table(path)
    text = [0, *(index for index in range(1, table.width) if _describes_rows(table, index))]
    numbers = sorted(set(range(table.width)) - set(text))
    if not numbers:
        raise InputError(f"{path}: a count table needs a column of genes and one for each cell")
    columns = read_columns(table, text=text, numbers=numbers, sparse=True)
    described = {table.header[index]: columns.texts(at) for at, index in enumerate(text) if at}
    down, across = columns.texts(0), tuple(table.header[index] for index in numbers)
    _check_names(path, down, across)
    if "" in down:
        check_row_names(table, 0, down)
    rows = Annotations(down, described, table.header[0])
    try:
        parts = oriented(csr_array(columns.values), rows, across, cells_in)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if parts.cells.ids == down:
        check_row_names(table, 0, down)
    return parts


def _describes_rows(table: Table, index: int) -> bool:
    is_words = all(index < len(row) and is_text(row[index]) for _, row in table.sample)
    return bool((is_words and table.sample) or _GENE_HEADING.fullmatch(table.header[index]))


def _check_names(path: Path, down: tuple[str, ...], across: tuple[str, ...]) -> None:
    if "" in across:
        raise InputError(f"{path}: a column of counts has no name")
    if len(set(across)) < len(across) and all(map(is_number, across)):
        raise InputError(f"{path}: the first row must name the cells, but holds counts")
    if {down[-1].lower(), across[-1].lower()} & {"total", "sum"}:
        raise InputError(f"{path}: the last row or column holds totals; remove it")
