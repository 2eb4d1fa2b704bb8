"""The result in AnnData's file format. Importing anndata would take longer than writing it."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.counts import SYMBOL
from dendrolab.cells.report.tables import Columns, cell_table, gene_table
from dendrolab.core.identifiers import numbered_repeats


def h5ad_file(analysis: CellsAnalysis) -> bytes:
    """The kept cells and genes, with normalised values in `X` and a layer of `counts`."""
    import h5py

    counts, values, genes = analysis.counts, analysis.expression.values, analysis.expression.genes
    _, *cell_columns = cell_table(analysis).items()
    (_, ids), *gene_columns = gene_table(analysis).items()
    obs = {
        name: _taken(column, np.flatnonzero(analysis.quality.kept)) for name, column in cell_columns
    }
    obs["Clusters"] = list(map(str, analysis.best.clusters + 1))
    var = {name: _taken(column, genes) for name, column in [("gene_ids", ids), *gene_columns]}
    var.pop(SYMBOL, None)
    var["highly_variable"] = analysis.selection.chosen

    content = BytesIO()
    with h5py.File(content, "w") as file:
        _tag(file, "anndata")
        _frame(file.create_group("obs"), counts.cells.ids, obs)
        _frame(
            file.create_group("var"), numbered_repeats(counts.symbols[gene] for gene in genes), var
        )
        places = _tag(file.create_group("obsm"), "dict")
        for name, points in (("X_pca", analysis.points), ("X_tsne", analysis.tsne.result())):
            _tag(places.create_dataset(name, data=points), "array", "0.2.0")
        # A row per gene in compressed rows is a row per cell in compressed columns.
        logged = file.create_group("X")
        logged.update(data=values.data, indices=values.indices, indptr=values.indptr)
        raw = _tag(file.create_group("layers"), "dict").create_group("counts")
        raw.update(indices=logged["indices"], indptr=logged["indptr"])
        entries = np.isin(np.arange(len(counts.genes)), genes).repeat(np.diff(counts.matrix.indptr))
        raw["data"] = counts.matrix.data if entries.all() else counts.matrix.data[entries]
        for matrix in (logged, raw):
            _tag(matrix, "csc_matrix").attrs["shape"] = values.shape[::-1]
    return content.getvalue()


def _taken(column: Any, rows: np.ndarray) -> Any:
    return (
        column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows.tolist()]
    )


def _tag(element: Any, kind: str, version: str = "0.1.0") -> Any:
    element.attrs.update({"encoding-type": kind, "encoding-version": version})
    return element


def _frame(group: Any, index: Sequence[str], columns: Columns) -> None:
    # In HDF5 a slash would begin another group.
    _, *names = numbered_repeats(["_index", *(name.replace("/", "_") or "_" for name in columns)])
    _tag(group, "dataframe", "0.2.0").attrs.update({"_index": "_index", "column-order": names})
    _strings(group, "_index", index)
    for name, column in zip(names, columns.values(), strict=True):
        if isinstance(column, np.ndarray):
            _tag(group.create_dataset(name, data=column), "array", "0.2.0")
            continue
        # By length first, so that cluster 10 comes after cluster 9.
        categories = sorted(set(column) - {""}, key=lambda text: (len(text) * text.isdigit(), text))
        code_of = {text: code for code, text in enumerate(categories)}
        codes = np.array([code_of.get(text, -1) for text in column], dtype=np.int32)
        categorical = _tag(group.create_group(name), "categorical", "0.2.0")
        categorical.attrs["ordered"] = False
        _strings(categorical, "categories", categories)
        _tag(categorical.create_dataset("codes", data=codes), "array", "0.2.0")


def _strings(group: Any, name: str, texts: Sequence[str]) -> None:
    import h5py

    array = np.array(texts, dtype=h5py.string_dtype())
    _tag(group.create_dataset(name, data=array), "string-array", "0.2.0")
