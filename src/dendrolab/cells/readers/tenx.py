"""A Matrix Market file with its barcodes and genes beside it: Cell Ranger's, or kallisto's."""

from codecs import BOM_UTF8
from pathlib import Path

import numpy as np
from scipy.io import mmread
from scipy.sparse import coo_array, csr_array

from dendrolab.cells.counts import FEATURE_TYPE, SYMBOL, Annotations
from dendrolab.cells.readers.parts import Parts
from dendrolab.core.identifiers import numbered_repeats
from dendrolab.errors import InputError
from dendrolab.io.tables import read_table
from dendrolab.io.text import note_line, open_text


def read_tenx(path: Path) -> Parts:
    """The three files may share a prefix."""
    listed = _beside(path, "features.tsv", "genes.tsv", ".genes.txt")
    genes = _genes(listed)
    cells = _cells(_beside(path, "barcodes.tsv", ".barcodes.txt"))
    with open_text(path) as handle:
        handle.buffer.seek(len(BOM_UTF8) * (handle.buffer.read(len(BOM_UTF8)) == BOM_UTF8))
        try:
            matrix = coo_array(mmread(handle.buffer, spmatrix=False))
        except (ValueError, OverflowError, MemoryError) as error:
            raise InputError(f"{path}: not a readable Matrix Market file ({error})") from None
    # The matrix's own `astype` would sort the entries, in four times the time and memory.
    matrix.data = matrix.data.astype(np.float32)
    is_kallistos = ".genes.txt" in listed.name
    if matrix.shape == (len(cells), len(genes)) and (is_kallistos or len(cells) != len(genes)):
        matrix = matrix.T
    if matrix.shape != (len(genes), len(cells)):
        raise InputError(
            f"{path}: the matrix has {matrix.shape[0]:,} rows and {matrix.shape[1]:,} columns, "
            f"but the files beside it name {len(genes):,} genes and {len(cells):,} cells"
        )
    return Parts(csr_array(matrix), genes, cells)


def _beside(matrix: Path, *endings: str) -> Path:
    prefix = matrix.name[: matrix.name.rindex(".mtx")].removesuffix("matrix")
    paths = [matrix.with_name(f"{prefix}{end}{gz}") for end in endings for gz in ("", ".gz")]
    for path in paths:
        if path.is_file():
            return path
    raise InputError(f"{matrix}: {paths[0].name} (or .gz) is missing from its folder")


def _genes(path: Path) -> Annotations:
    rows = (cells for _, cells in read_table(path, header=False).rows(ragged=True))
    names, *others = zip(*rows, strict=True)
    symbols = path.with_name(path.name.replace(".genes.txt", ".genes.names.txt"))
    if symbols != path and symbols.is_file():
        with open_text(symbols) as handle:
            others = [tuple(handle.read().splitlines())]
        if len(others[0]) != len(names):
            raise InputError(f"{symbols}: it has {len(others[0]):,} names for {len(names):,} genes")
    columns = dict(zip((SYMBOL, FEATURE_TYPE), others, strict=False))
    return Annotations(numbered_repeats(names), columns)


def _cells(path: Path) -> Annotations:
    table = read_table(path, header=False)
    lines: dict[str, int] = {}
    for line, cells in table.rows(ragged=True):
        # The file has one column, so a space is part of the name.
        note_line(
            lines, " ".join(cells).strip() if table.delimiter == " " else cells[0], line, path
        )
    return Annotations(tuple(lines))
