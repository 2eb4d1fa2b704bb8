"""Cell Ranger's output: a Matrix Market file, with its barcodes and features beside it."""

from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path

import numpy as np
from scipy.io import mmread
from scipy.sparse import csr_array

from dendrolab.cells.counts import FEATURE_TYPE, SYMBOL, Annotations
from dendrolab.errors import InputError
from dendrolab.io.tables import read_table
from dendrolab.io.text import note_line, open_text


def read_tenx(path: Path) -> tuple[csr_array, Annotations, Annotations]:
    """The matrix, genes and cells of a `matrix.mtx`; the three files may share a prefix."""
    genes = _names(_beside(path, "features", "genes"), (SYMBOL, FEATURE_TYPE))
    cells = _names(_beside(path, "barcodes"), ())
    with open_text(path) as handle:
        content = handle.buffer.read().removeprefix(BOM_UTF8)
    try:
        matrix = mmread(BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError, MemoryError) as error:
        raise InputError(f"{path}: not a readable Matrix Market file ({error})") from None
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


def _names(path: Path, headings: tuple[str, ...]) -> Annotations:
    table = read_table(path, header=False)
    lines: dict[str, int] = {}
    rows = []
    for line, cells in table.rows(ragged=True):
        note_line(lines, cells[0], line, path)
        rows.append(cells[1:])
    return Annotations(tuple(lines), dict(zip(headings, zip(*rows, strict=True), strict=False)))
