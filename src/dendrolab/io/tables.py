"""The one table reader and the one table writer."""

import math
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Self

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.errors import InputError
from dendrolab.io.numbers import decimal_mark, is_infinite, parse_number
from dendrolab.io.sheets import Row, extent, open_sheet
from dendrolab.io.text import FilePath, excerpt

_SAMPLE_ROWS = 50
_SAMPLE_COLUMNS = 200
# What a spreadsheet would evaluate, after any apostrophes that guard it. Plain numbers are safe.
_FORMULA = re.compile(r"'*\s*(?![+-][0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?\Z)[-=+@].", re.DOTALL)
ID_HEADING = re.compile(
    r"#?\s*(?:(?:gene|probe|sample|cell|seq|sequence|protein|feature|otu|item|row|entry|query)s?)?"
    r"[ _.-]?(?:ids?|id_ref|identifier|names?|accession|symbol|barcode)?",
    re.IGNORECASE,
)
_NEEDS_QUOTES = re.compile(r'[\t\n\r"]')


@dataclass(frozen=True, repr=False)
class Table:
    """A table's layout. Its rows are streamed from the file, as text, each time they are asked for.

    `header` is empty when there is none, and has "" first when it was one name short, as R
    writes it. `preamble` holds the lines above the table, and `sample` its first rows of data.
    An infinite number is an error unless the table `allows_infinity`.
    """

    path: FilePath
    header: tuple[str, ...]
    width: int
    preamble: tuple[str, ...]
    sample: tuple[Row, ...]
    delimiter: str | None
    decimal_mark: str | None
    _top: Row
    _source: Callable[[], Iterator[Row]]
    allows_infinity: bool = False

    @property
    def has_id_heading(self) -> bool:
        """Whether the first cell is empty or a usual heading for identifiers."""
        return bool(self.header and ID_HEADING.fullmatch(self.header[0]))

    @property
    def has_row_numbers(self) -> bool:
        """Whether the first column only counts the rows, as R and pandas write by default."""
        firsts = [cells[0] for _, cells in self.sample]
        counts = [str(number) for number in range(len(firsts) + 1)]
        return self.header[:1] == ("",) and firsts in (counts[:-1], counts[1:])

    def without_header(self) -> Self:
        """The same table, with its first row taken as data."""
        if not self.header:
            return self
        sample = (self._top, *self.sample)
        width = max(self.width, *(extent(cells) for _, cells in sample))
        return replace(self, header=(), width=width, sample=sample)

    def rows(self, *, ragged: bool = False) -> Iterator[Row]:
        """Each row's line number and its `width` cells. `ragged` fills up rows that stop early."""
        start, width = self._top[0] + bool(self.header), self.width
        for line, cells in self._source():
            if line < start or (cells[0][:1] == "#" and _is_comment(cells, width)):
                continue
            if len(cells) != width:
                if extent(cells) > width or (len(cells) < width and not ragged):
                    raise InputError(
                        f"{self.path}, line {line}: the row {excerpt(cells[0])} has "
                        f"{len(cells):,} fields where the table has {width:,}"
                    )
                cells = (cells + [""] * width)[:width]
            yield line, unguarded(cells)

    def columns(self) -> list[list[str]]:
        """All the cells, a list per column; a short row ends in empty cells."""
        rows = [cells for _, cells in self.rows(ragged=True)]
        return [[cells[column] for cells in rows] for column in range(self.width)]

    def numbers(self, cells: Sequence[str], lines: int | Sequence[int]) -> Floats:
        """The values of a row's or a column's cells, NaN where missing; `lines` is for messages."""
        text = "\0".join(cells)
        # float() would take `1_0`, and a point is no decimal mark where the comma is.
        if "_" not in text and not (self.decimal_mark == "," and "." in text):
            plain = text.replace(",", ".").split("\0") if self.decimal_mark == "," else cells
            try:
                values = np.fromiter(map(_float, plain) if "" in plain else plain, np.float64)
            except ValueError:
                values = None
            if values is not None and len(values) == len(cells) and not np.isinf(values).any():
                return values
        where = [lines] * len(cells) if isinstance(lines, int) else lines
        return np.fromiter(map(self._number, cells, where), np.float64)

    def _number(self, cell: str, line: int) -> float:
        if self.allows_infinity and is_infinite(cell):
            return float(cell.replace("\N{MINUS SIGN}", "-"))
        try:
            return parse_number(cell, self.decimal_mark)
        except ValueError as problem:
            raise InputError(f"{self.path}, line {line}: {excerpt(cell)} {problem}") from None


def _float(cell: str) -> float:
    return float(cell or "nan")


def read_table(path: FilePath, *, header: bool = True, hidden: Container[int] = ()) -> Table:
    """Find the layout of a text table (plain or gzipped) or of a workbook's first table.

    Tabs, semicolons, commas or spaces may divide the cells. Titles above the table, `#` comments
    and blank rows are left out, as are the `hidden` lines, which must lie above the data. Cells
    stay text, so `NA`, `007` and `1e5` are kept as written.
    """
    source, delimiter = open_sheet(path)
    if hidden:
        source = partial(_without_lines, source, hidden)
    data = (cells for _, cells in source() if not cells[0].startswith("#"))
    extents = Counter(map(extent, islice(data, _SAMPLE_ROWS)))
    if not extents:
        raise InputError(f"{path}: the file is empty")
    # A title's single cell is never the table's width while any row has more.
    usual = max(extents, key=lambda size: (size > 1, extents[size], size))

    rows, preamble = source(), []
    for top in rows:
        if not _is_title(top[1], usual):
            break
        preamble.append(" ".join(top[1]).strip())
    # A title with a delimiter in it can pass for a header that is one name short.
    if extent(top[1]) < usual and (below := next(rows, None)):
        if ID_HEADING.fullmatch(below[1][0]):
            top = below
        else:
            rows = chain([below], rows)
    names = unguarded(top[1][: extent(top[1])])
    if len(names) == usual - 1:
        names = ["", *names]
    width = len(names)
    body = ((line, cells) for line, cells in rows if not _is_comment(cells, width))
    sample = tuple((line, unguarded(cells)) for line, cells in islice(body, _SAMPLE_ROWS))
    shown = (cell for _, cells in (*sample, top) for cell in cells[1:_SAMPLE_COLUMNS])
    mark = decimal_mark(shown) or ("," if delimiter == ";" else None)
    table = Table(path, tuple(names), width, tuple(preamble), sample, delimiter, mark, top, source)
    return table if header else table.without_header()


def _without_lines(source: Callable[[], Iterator[Row]], lines: Container[int]) -> Iterator[Row]:
    return (row for row in source() if row[0] not in lines)


def _is_comment(cells: list[str], width: int) -> bool:
    """A full row is data or a header even if it starts with `#`, as QIIME's `#OTU ID` does."""
    return cells[0].startswith("#") and not (1 < extent(cells) <= width <= len(cells))


def _is_title(cells: list[str], width: int) -> bool:
    return _is_comment(cells, width) or extent(cells) < max(min(2, width), width - 1)


def unguarded(cells: list[str]) -> list[str]:
    """The cells without the apostrophe that `cell_text` puts before a formula."""
    if "'" not in "".join(cells):
        return cells
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]


def cell_text(value: object) -> str:
    """A value as one cell: None is empty, NaN is `NA`, and text never becomes a formula."""
    if isinstance(value, float | np.floating):
        return "NA" if math.isnan(value) else str(value)
    text = "" if value is None else str(value)
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


@lru_cache(maxsize=2**16)
def number_text(value: float) -> str:
    """As `cell_text`, for scores, which repeat so often that looking them up is quicker."""
    return cell_text(value)


def tsv_rows(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows of values as tab-separated lines, with no header added."""
    return "".join("\t".join(map(cell_text, row)) + "\n" for row in rows).encode()


def tsv(table: Iterable[Mapping[str, object]] | Mapping[str, Iterable[object]]) -> bytes:
    """A tab-separated table with a header, from a list of rows or a mapping of columns."""
    if isinstance(table, Mapping):
        return tsv_rows(chain([table], zip(*table.values(), strict=True)))
    rows = list(table)
    names = dict.fromkeys(name for row in rows for name in row)
    return tsv({name: [row.get(name) for row in rows] for name in names})
