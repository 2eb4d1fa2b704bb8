"""Rows of text cells from delimited text or a workbook, before any header is looked for."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, filterfalse, islice

from dendrolab.errors import InputError
from dendrolab.io.text import FilePath, checked_path, open_text

Row = tuple[int, list[str]]
"""A line number and that line's cells."""

_SAMPLE_LINES = 50
_ZIP_MAGIC = b"PK\x03\x04"
GEO_METADATA = re.compile(r'"?!(?:Series|Sample|series_matrix)_')
"""How the lines around the table of a GEO series matrix start. They are never rows."""


def starts_with(path: FilePath, magic: bytes) -> bool:
    """Whether the file's first bytes are these."""
    file = checked_path(path)
    if not file.is_file():
        raise InputError(f"{file}: this input is read twice, so it must be a file, not a pipe")
    with file.open("rb") as handle:
        return handle.read(len(magic)) == magic


def is_workbook(path: FilePath) -> bool:
    """Whether the file is a zip archive, as `.xlsx` files are."""
    return starts_with(path, _ZIP_MAGIC)


def open_sheet(path: FilePath) -> tuple[Callable[[], Iterator[Row]], str | None]:
    """A function that streams the rows that are not blank, and the delimiter.

    The delimiter is None unless each row is a whole line of a text file.
    """
    source: Callable[[], Iterator[Row]]
    if is_workbook(path):
        source, delimiter = partial(iter, _workbook_rows(path)), None
    else:
        with open_text(path) as handle:
            lines = filterfalse(GEO_METADATA.match, handle)
            filled = (line for line in lines if line.strip() and not line.startswith("#"))
            delimiter = _delimiter(list(islice(filled, _SAMPLE_LINES)))
        source = partial(_text_rows, path, delimiter)
    starts = (len(cells) - extent(cells[::-1]) for _, cells in islice(source(), _SAMPLE_LINES))
    if margin := min(starts, default=0):
        return lambda: ((line, cells[margin:] or [""]) for line, cells in source()), None
    return source, delimiter


def extent(cells: list[str]) -> int:
    """The number of cells up to the last one that is filled."""
    size = len(cells)
    while size and not cells[size - 1]:
        size -= 1
    return size


def _split(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter(lines: list[str]) -> str:
    def evenness(delimiter: str) -> tuple[int, int]:
        """How many lines split alike, then how early: `a;1,5` and `a,x;y` both start with `a`."""
        try:
            rows = list(_split(lines, delimiter, strict=False))
        except csv.Error:
            return 0, 0
        sizes = Counter(len(cells) for cells in rows if len(cells) > 1)
        return max(sizes.values(), default=0), -sum(len(cells[0]) for cells in rows if cells)

    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    scores = {delimiter: evenness(delimiter) for delimiter in "\t;,"}
    best = max(scores, key=scores.__getitem__)
    return " " if evenness(" ")[0] > max(2 * scores[best][0], len(lines) // 2) else best


def _text_rows(path: FilePath, delimiter: str) -> Iterator[Row]:
    with open_text(path) as handle:
        lines = enumerate(handle, start=1)
        for line, text in lines:
            if "!" in text and GEO_METADATA.match(text):
                continue
            # The csv module is needed only for quotes, and is slower than a plain split.
            if '"' not in text and delimiter != " ":
                cells = text.split(delimiter)
            else:
                continued = chain([text], (more for _, more in lines))
                try:
                    cells = next(_split(continued, delimiter, strict=text.count('"') % 2 == 1))
                except csv.Error:
                    raise InputError(f"{path}, line {line}: a quote is never closed") from None
            if any(cells := list(map(str.strip, cells))):
                yield line, cells


def _workbook_rows(path: FilePath) -> list[Row]:
    """The first sheet that has two or more rows and columns, and so is no cover or note."""
    from openpyxl import load_workbook

    try:
        with checked_path(path).open("rb") as handle, warnings.catch_warnings(action="ignore"):
            for sheet in load_workbook(handle, read_only=True, data_only=True).worksheets:
                # Some programs record a wrong size, which would cut the table short.
                sheet.reset_dimensions()
                rows = [
                    ["" if value is None else str(value).strip() for value in values]
                    for values in sheet.iter_rows(values_only=True)
                ]
                if sum(len(row) - row.count("") > 1 for row in rows) > 1:
                    padding = [""] * max(map(extent, rows))
                    filled = ((line, row) for line, row in enumerate(rows, 1) if any(row))
                    return [
                        (line, (row + padding)[: len(padding)])
                        for line, row in filled
                        if not GEO_METADATA.match(row[0])
                    ]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError):
        raise InputError(f"{path}: a zip archive, but not a readable .xlsx workbook") from None
    raise InputError(f"{path}: no sheet holds a table")
