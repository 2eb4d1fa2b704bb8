"""AnnData files, as scanpy writes them."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.counts import SIZE_FACTORS, Annotations
from dendrolab.cells.readers.parts import Parts
from dendrolab.core.identifiers import numbered_repeats
from dendrolab.errors import InputError
from dendrolab.io.text import checked_path


def read_h5ad(path: Path) -> Parts:
    checked_path(path)
    try:
        import anndata
    except ImportError:
        raise InputError(f"{path}: install dendrolab with its [h5ad] extra to read it") from None
    try:
        # AnnData warns of old layouts and repeated names, which are both dealt with.
        with warnings.catch_warnings(action="ignore"):
            return anndata_parts(anndata.read_h5ad(path))
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable .h5ad file ({error})") from None


def anndata_parts(data: Any) -> Parts:
    """The counts are the layer of that name, else `X`, or `raw.X` if only that is whole numbers."""
    factors = data.obs[SIZE_FACTORS].to_numpy(float) if SIZE_FACTORS in data.obs else None
    values = data.layers.get("counts", data.X)
    if values is None:
        raise InputError("there is neither an X nor a layer named counts")
    matrix = csr_array(values.T, dtype=np.float32, copy=True)
    genes = _annotations(data.var)
    if "counts" not in data.layers and data.raw is not None and not _is_whole(matrix):
        raw = csr_array(data.raw.X.T, dtype=np.float32, copy=True)
        if _is_whole(raw):
            matrix, genes = raw, _annotations(data.raw.var)
    genes = replace(genes, ids=numbered_repeats(genes.ids))
    return Parts(matrix, genes, _annotations(data.obs), factors)


def _is_whole(matrix: csr_array) -> bool:
    return np.array_equal(matrix.data, np.rint(matrix.data))


def _annotations(frame: Any) -> Annotations:
    text = frame.astype(str).where(frame.notna(), "")
    return Annotations(
        tuple(map(str, frame.index)), {str(name): tuple(text[name]) for name in text}
    )
