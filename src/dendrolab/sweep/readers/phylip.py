"""PHYLIP distance matrices: square or triangular, with long names or ten-letter ones."""

import re
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.limits import check_matrix_fits
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io.numbers import MISSING
from dendrolab.io.text import FilePath, excerpt, note_line, open_text

FIRST_LINE = re.compile(r"\s*[0-9]{1,12}\s*")
_NAME_WIDTH = 10

_Shape = Callable[[int, int], range]
"""The columns that a row holds, given its number and the number of items."""
_SHAPES: tuple[_Shape, ...] = (
    lambda row, items: range(items),
    lambda row, items: range(row),
    lambda row, items: range(row + 1),
    lambda row, items: range(row + 1, items),
    lambda row, items: range(row, items),
)


def read_phylip(path: FilePath) -> tuple[tuple[str, ...], Floats]:
    """The names and the square matrix, NaN where the file gives no value.

    A file does not say which layout it has, so each is tried; a wrong one fails within a few
    rows. The `1` of a name such as `a 1` can pass for a diagonal, but not for one of zeros.
    """
    splits: list[Callable[[str], list[str]]] = [str.split, _split_at_tabs, _split_at_ten]
    fitting, failures = [], []
    for split, shape in product(splits, _SHAPES):
        rows: dict[str, Floats] = {}
        try:
            square = _read(path, split, shape, rows)
        except TooLargeError:
            raise
        except InputError as error:
            failures.append((len(rows), error))
            continue
        if not np.nan_to_num(square.diagonal()).any():
            return tuple(rows), square
        fitting.append((tuple(rows), square))
    if fitting:
        return fitting[0]
    raise max(failures, key=lambda failure: failure[0])[1]


def _split_at_tabs(text: str) -> list[str]:
    """Mash and FastANI name a row by its file's path, which may hold spaces."""
    return text.strip().split("\t")


def _split_at_ten(text: str) -> list[str]:
    return [text[:_NAME_WIDTH].strip(), *text[_NAME_WIDTH:].split()]


def _read(
    path: FilePath, split: Callable[[str], list[str]], shape: _Shape, rows: dict[str, Floats]
) -> Floats:
    """The square matrix. `rows` gains each row that is read, by its name."""
    with open_text(path) as handle:
        lines = (pair for pair in enumerate(handle, start=1) if pair[1].strip()[:1] not in ";#")
        items = int(next(lines)[1])
        check_matrix_fits(path, items, squares=2)
        square = np.empty((items, items))
        names: dict[str, int] = {}
        for row, (line, text) in enumerate(lines):
            name, *cells = split(text)
            where = f"{path}, line {line}: the row {excerpt(name)}"
            if row == items:
                raise InputError(f"{where} is one more than the {items:,} announced")
            note_line(names, name, line, path)
            held = shape(row, items)
            square[row] = np.nan
            square[row, held.start : held.stop] = _values(cells, lines, len(held), where)
            rows[name] = square[row]
    if len(names) < items:
        raise InputError(f"{path}: {items:,} rows are announced but there are {len(names):,}")
    return square


def _values(cells: list[str], lines: Iterator[tuple[int, str]], count: int, where: str) -> Floats:
    while len(cells) < count and (continuation := next(lines, None)):
        cells += continuation[1].split()
    numbers = ["nan" if cell.lower() in MISSING else cell for cell in cells]
    try:
        values = np.array(numbers, dtype=np.float64).reshape(count)
    except ValueError:
        raise InputError(f"{where} should have {count:,} numbers after its name") from None
    return values
