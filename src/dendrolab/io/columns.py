"""Whole columns of a table, as arrays."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dendrolab.core.arrays import Floats, Ints
from dendrolab.errors import InputError
from dendrolab.io.sheets import GEO_METADATA, starts_with
from dendrolab.io.tables import Table, unguarded
from dendrolab.io.text import GZIP_MAGIC, note_line

# Below this size, importing Arrow takes longer than it saves.
ARROW_FROM_BYTES = 2**20

_Block = tuple[Sequence[tuple[list[str], NDArray[Any]]], Floats]
"""Some rows: per text column its names and each row's index into them, then the numbers."""


@dataclass(frozen=True, eq=False, repr=False)
class Columns:
    """`codes` has a row per text column, which indexes `names`; `values` a row per table row."""

    names: tuple[str, ...]
    codes: Ints
    values: Floats

    def texts(self, column: int) -> tuple[str, ...]:
        """The cells of one of the text columns."""
        return tuple(map(self.names.__getitem__, self.codes[column].tolist()))


def read_columns(
    table: Table,
    *,
    text: Sequence[int],
    numbers: Sequence[int],
    ragged: bool = False,
    sparse: bool = False,
) -> Columns:
    """Read the `text` columns as identifiers and the `numbers` columns as floats.

    With `sparse`, the values are a SciPy `csr_array` of float32 and are never all held dense.
    """
    if Path(table.path).stat().st_size >= ARROW_FROM_BYTES and table.delimiter not in (None, " "):
        # Arrow takes only regular tables. The row reader takes the rest, or names the line.
        with suppress(ValueError, OSError):
            return _joined(_arrow_blocks(table, text, numbers), sparse)
    return _joined(_row_blocks(table, text, numbers, ragged), sparse)


def check_row_names(table: Table, column: int, names: Sequence[str]) -> None:
    """Refuse a missing or repeated name in this column of identifiers, by its lines."""
    if len(set(names) - {""}) < len(names):
        lines: dict[str, int] = {}
        for line, cells in table.rows(ragged=True):
            note_line(lines, cells[column], line, table.path)


def _joined(blocks: Iterator[_Block], sparse: bool) -> Columns:
    if sparse:
        from scipy.sparse import csr_array, vstack

    known: dict[str, int] = {}
    codes, values = [], []
    for texts, block in blocks:
        recoded = np.empty((len(texts), len(block)), dtype=np.int32)
        for column, (names, positions) in enumerate(texts):
            numbered = [known.setdefault(name, len(known)) for name in names]
            recoded[column] = np.array(numbered)[positions]
        codes.append(recoded)
        values.append(csr_array(block.astype(np.float32)) if sparse else block)
    stacked = vstack(values, format="csr") if sparse else np.concatenate(values)
    return Columns(tuple(known), np.concatenate(codes, axis=1), stacked)


def _row_blocks(
    table: Table, text: Sequence[int], numbers: Sequence[int], ragged: bool
) -> Iterator[_Block]:
    if not table.sample:
        raise InputError(f"{table.path}: there is a header but no data")
    rows = table.rows(ragged=ragged)
    # Small batches keep both the cells and the garbage collector's work in the cache.
    while batch := list(islice(rows, 5000 // table.width + 1)):
        each = np.arange(len(batch))
        texts = [([cells[column] for _, cells in batch], each) for column in text]
        flat = [cells[column] for _, cells in batch for column in numbers]
        lines = [line for line, _ in batch for _ in numbers]
        yield texts, table.numbers(flat, lines).reshape(len(batch), len(numbers))


def _is_remark(text: str) -> bool:
    return text.startswith("#") or bool(GEO_METADATA.match(text))


def _arrow_blocks(table: Table, text: Sequence[int], numbers: Sequence[int]) -> Iterator[_Block]:
    import pyarrow as pa
    from pyarrow import csv

    types = {str(column): pa.dictionary(pa.int32(), pa.string()) for column in text}
    types |= {str(column): pa.float64() for column in numbers}
    reading = csv.ReadOptions(
        column_names=[str(column) for column in range(table.width)],
        skip_rows=table.sample[0][0] - 1,
        block_size=2**22 + 2**12 * table.width,
        use_threads=False,
    )
    parsing = csv.ParseOptions(
        delimiter=table.delimiter,
        invalid_row_handler=lambda row: "skip" if _is_remark(row.text) else "error",
    )
    converting = csv.ConvertOptions(
        column_types=types,
        include_columns=list(types),
        null_values=["", "NA"],
        decimal_point=table.decimal_mark or ".",
    )
    compression = "gzip" if starts_with(table.path, GZIP_MAGIC) else None
    with pa.input_stream(str(table.path), compression=compression) as stream:
        for batch in csv.open_csv(stream, reading, parsing, converting):
            texts = [
                (
                    unguarded([name.strip() for name in column.dictionary.to_pylist()]),
                    np.from_dlpack(column.indices),
                )
                for column in map(batch.column, range(len(text)))
            ]
            numeric = batch.select(range(len(text), len(types)))
            values = numeric.to_tensor(null_to_nan=True).to_numpy()
            unnamed = any(not name or _is_remark(name) for names, _ in texts for name in names)
            if unnamed or (not table.allows_infinity and np.isinf(values).any()):
                raise ValueError("a blank row, a comment or an infinite value")
            yield texts, values
