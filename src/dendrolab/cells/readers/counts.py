"""Any input of single-cell clustering."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from dendrolab.cells.counts import Counts
from dendrolab.cells.readers.annotations import read_cell_table, read_gene_table
from dendrolab.cells.readers.count_table import read_count_table
from dendrolab.cells.readers.h5ad import read_h5ad
from dendrolab.cells.readers.objects import object_parts
from dendrolab.cells.readers.orientation import Axis
from dendrolab.cells.readers.parts import Parts
from dendrolab.cells.readers.tenx import read_tenx
from dendrolab.cells.readers.tenx_h5 import read_tenx_h5
from dendrolab.errors import InputError, name_some
from dendrolab.io.text import FilePath, checked_path

_TABLE_ENDINGS = (".tsv", ".csv", ".txt", ".xlsx")
_UNREAD_ENDINGS = (".loom", ".rds", ".rdata", ".h5seurat", ".tar", ".tgz", ".zip")
# Where Cell Ranger (version 2 by genome), STARsolo and kallisto put a matrix; called cells first.
_PLACES = (
    *("filtered*/*.mtx*", "filtered*/*/*.mtx*", "*filtered_*.h5", "counts_filtered/*.mtx*"),
    *("raw*/*.mtx*", "raw*/*/*.mtx*", "*raw_*.h5", "counts_unfiltered/*.mtx*"),
)


def read_counts(
    source: Any,
    *,
    cells: FilePath | None = None,
    genes: FilePath | None = None,
    cells_in: Axis | None = None,
) -> Counts:
    """Read one sample: a counting program's folder or file, a count table, or data in memory.

    `cells` and `genes` are tables that describe them, in place of any in the folder.
    """
    if not isinstance(source, str | PathLike):
        held = source if isinstance(source, Counts) else _checked(object_parts(source, cells_in))
        return described(held, cells=cells, genes=genes)
    path = Path(source)
    if path.is_dir():
        folder, path = path, _matrix_in(path)
        if path == _table(folder, "matrix"):
            cells, genes = cells or _table(folder, "cells"), genes or _table(folder, "genes")
    parts = _read(checked_path(path), cells_in)
    try:
        counts = _checked(parts)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return described(counts, cells=cells, genes=genes)


def described(counts: Counts, *, cells: FilePath | None, genes: FilePath | None) -> Counts:
    """The counts, with the columns of these tables added."""
    if genes:
        table = read_gene_table(Path(genes), counts.genes.ids)
        counts = replace(counts, genes=replace(table, columns=counts.genes.columns | table.columns))
    if cells:
        table, listed = read_cell_table(Path(cells), counts.cells.ids)
        counts = replace(
            counts,
            cells=replace(table, columns=counts.cells.columns | table.columns),
            size_factors=counts.size_factors if listed is None else listed,
        )
    return counts


def _checked(parts: Parts) -> Counts:
    parts.matrix.sum_duplicates()
    parts.matrix.eliminate_zeros()
    return Counts(parts.matrix, parts.genes, parts.cells, parts.size_factors, notes=parts.notes)


def _read(path: Path, cells_in: Axis | None) -> Parts:
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(_UNREAD_ENDINGS):
        raise InputError(
            f"{path}: this form is not read; give an unpacked 10x folder, a count table or an .h5ad"
        )
    readers = {".h5ad": read_h5ad, ".h5": read_tenx_h5, ".mtx": read_tenx}
    reader = readers.get(Path(name).suffix)
    return reader(path) if reader else read_count_table(path, cells_in)


def _matrix_in(folder: Path) -> Path:
    def matching(pattern: str) -> Path | None:
        found = (path for path in folder.glob(pattern) if not path.name.startswith("."))
        return _only(
            [one for one in found if one.name.endswith((".mtx", ".mtx.gz", ".h5"))], folder
        )

    matrix = (
        matching("*.mtx*")
        or _table(folder, "matrix")
        or next(filter(None, map(matching, _PLACES)), None)
        or _table(folder, "counts")
    )
    if matrix:
        return matrix
    if (folder / "outs").is_dir():
        return _matrix_in(folder / "outs")
    raise InputError(
        f"{folder}: the folder holds neither a 10x matrix.mtx nor a matrix.tsv; "
        "name the folder that does, or the count table itself"
    )


def _table(folder: Path, name: str) -> Path | None:
    paths = (folder / f"{name}{ending}{gz}" for ending in _TABLE_ENDINGS for gz in ("", ".gz"))
    return _only([path for path in paths if path.is_file()], folder)


def _only(paths: list[Path], folder: Path) -> Path | None:
    """The one file among these, where a file and its gzipped copy count as one."""
    paths = sorted(paths)
    if len({str(path).removesuffix(".gz") for path in paths}) > 1:
        names = name_some(str(path.relative_to(folder)) for path in paths)
        raise InputError(f"{folder}: name the one to use of {names}")
    return paths[0] if paths else None
