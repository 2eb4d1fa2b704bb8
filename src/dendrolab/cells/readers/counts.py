"""Any input of single-cell clustering."""

from dataclasses import replace
from pathlib import Path

from dendrolab.cells.counts import Counts
from dendrolab.cells.readers.annotations import read_cell_table, read_gene_table
from dendrolab.cells.readers.count_table import read_count_table
from dendrolab.cells.readers.h5ad import read_h5ad
from dendrolab.cells.readers.tenx import read_tenx
from dendrolab.errors import InputError, name_some
from dendrolab.io.text import FilePath, checked_path

_TABLE_ENDINGS = (".tsv", ".csv", ".txt", ".xlsx")
_UNREAD_ENDINGS = (".h5", ".loom", ".rds", ".rdata", ".h5seurat", ".tar", ".tgz", ".zip")


def read_counts(
    source: FilePath, *, cells: FilePath | None = None, genes: FilePath | None = None
) -> Counts:
    """Read a 10x folder, a folder of the module's three tables, a count table or an `.h5ad`.

    `cells` and `genes` are tables that describe them, in place of any in the folder.
    """
    path = Path(source)
    if path.is_dir():
        folder, path = path, _matrix_in(path)
        if not _is_tenx(path):
            cells, genes = cells or _port(folder, "cells"), genes or _port(folder, "genes")
    checked_path(path)
    if path.name.lower().removesuffix(".gz").endswith(_UNREAD_ENDINGS):
        raise InputError(
            f"{path}: this form is not read; give an unpacked 10x folder, a count table or an .h5ad"
        )
    factors = None
    if path.suffix.lower() == ".h5ad":
        matrix, rows, columns, factors = read_h5ad(path)
    else:
        matrix, rows, columns = read_tenx(path) if _is_tenx(path) else read_count_table(path)
    if genes:
        table = read_gene_table(Path(genes), rows.ids)
        rows = replace(table, columns=rows.columns | table.columns)
    if cells:
        table, listed = read_cell_table(Path(cells), columns.ids)
        columns = replace(table, columns=columns.columns | table.columns)
        factors = factors if listed is None else listed
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    try:
        return Counts(matrix, rows, columns, factors)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _is_tenx(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith(".mtx")


def _matrix_in(folder: Path) -> Path:
    def tenx(pattern: str) -> Path | None:
        return _only([path for path in folder.glob(pattern) if _is_tenx(path)])

    # Cell Ranger's `outs` holds the filtered matrix's folder beside the raw one's.
    if matrix := tenx("[!.]*") or _port(folder, "matrix") or tenx("filtered_*/matrix.*"):
        return matrix
    raise InputError(
        f"{folder}: the folder holds neither a 10x matrix.mtx nor a matrix.tsv; "
        "name the folder that does, or the count table itself"
    )


def _port(folder: Path, name: str) -> Path | None:
    paths = (folder / f"{name}{ending}{gz}" for ending in _TABLE_ENDINGS for gz in ("", ".gz"))
    return _only([path for path in paths if path.is_file()])


def _only(paths: list[Path]) -> Path | None:
    """The one file among these, where a file and its gzipped copy count as one."""
    paths = sorted(paths)
    if len({path.name.removesuffix(".gz") for path in paths}) > 1:
        names = name_some(path.name for path in paths)
        raise InputError(f"{paths[0].parent}: name the one to use of {names}")
    return paths[0] if paths else None
