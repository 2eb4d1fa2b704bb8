"""PHYLIP distance matrices: square or lower-triangular, with long names or ten-letter ones."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.limits import check_matrix_fits
from dendrolab.errors import InputError
from dendrolab.io.text import FilePath, excerpt, note_line, open_text

FIRST_LINE = re.compile(r"\s*[0-9]{1,12}\s*")
_NAME_WIDTH = 10


def read_phylip(path: FilePath) -> tuple[tuple[str, ...], Floats]:
    """The names and the square matrix, NaN where a triangular file gives no value."""
    try:
        return _read(path, str.split)
    except InputError as error:
        try:
            return _read(path, lambda text: [text[:_NAME_WIDTH], *text[_NAME_WIDTH:].split()])
        except InputError:
            raise error from None


def _read(path: FilePath, split: Callable[[str], list[str]]) -> tuple[tuple[str, ...], Floats]:
    with open_text(path) as handle:
        lines = (pair for pair in enumerate(handle, start=1) if pair[1].strip()[:1] not in ";#")
        items = int(next(lines)[1])
        check_matrix_fits(path, items, squares=2)
        square = np.empty((items, items))
        names: dict[str, int] = {}
        first_row = 0
        for row, (line, text) in enumerate(lines):
            name, *cells = split(text)
            where = f"{path}, line {line}: the row {excerpt(name.strip())}"
            if row == items:
                raise InputError(f"{where} is one more than the {items:,} announced")
            note_line(names, name.strip(), line, path)
            # The first row of a triangle has no value, or only the diagonal's.
            first_row = first_row if row else len(cells)
            expected = row + first_row if first_row < 2 else items
            square[row, :expected] = _values(cells, lines, expected, where)
            square[row, expected:] = np.nan
    if len(names) < items:
        raise InputError(f"{path}: {items:,} rows are announced but there are {len(names):,}")
    return tuple(names), square


def _values(cells: list[str], lines: Iterator[tuple[int, str]], count: int, where: str) -> Floats:
    while len(cells) < count and (continuation := next(lines, None)):
        cells += continuation[1].split()
    try:
        values = np.array(cells, dtype=np.float64).reshape(count)
    except ValueError:
        raise InputError(f"{where} should have {count:,} numbers after its name") from None
    return values
