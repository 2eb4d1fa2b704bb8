"""Cell Ranger's output: a Matrix Market file, with its barcodes and features beside it."""

from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path

import numpy as np
from scipy.io import mmread
from scipy.sparse import csr_array

from dendrolab.cells.counts import FEATURE_TYPE, SYMBOL, Annotations, numbered_repeats
from dendrolab.errors import InputError
from dendrolab.io.tables import read_table
from dendrolab.io.text import note_line, open_text


def read_tenx(path: Path) -> tuple[csr_array, Annotations, Annotations]:
    """The matrix, genes and cells of a `matrix.mtx`; the three files may share a prefix."""
    genes = _genes(_beside(path, "features", "genes"))
    cells = _cells(_beside(path, "barcodes"))
    with open_text(path) as handle:
        content = handle.buffer.read().removeprefix(BOM_UTF8)
    try:
        matrix = mmread(BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError, MemoryError) as error:
        raise InputError(f"{path}: not a readable Matrix Market file ({error})") from None
    if matrix.shape == (len(cells), len(genes)) and len(cells) != len(genes):
        matrix = matrix.T
    if matrix.shape != (len(genes), len(cells)):
        raise InputError(
            f"{path}: the matrix has {matrix.shape[0]:,} rows and {matrix.shape[1]:,} columns, "
            f"but the files beside it name {len(genes):,} genes and {len(cells):,} cells"
        )
    return csr_array(matrix, dtype=np.float32), genes, cells


def _beside(matrix: Path, *stems: str) -> Path:
    prefix = matrix.name[: matrix.name.rindex(".mtx")].removesuffix("matrix")
    paths = [matrix.with_name(f"{prefix}{stem}.tsv{gz}") for stem in stems for gz in ("", ".gz")]
    for path in paths:
        if path.is_file():
            return path
    raise InputError(f"{matrix}: {paths[0].name} (or .gz) is missing from its folder")


def _genes(path: Path) -> Annotations:
    rows = (cells for _, cells in read_table(path, header=False).rows(ragged=True))
    names, *others = zip(*rows, strict=True)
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
