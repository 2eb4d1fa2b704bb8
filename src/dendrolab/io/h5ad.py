"""AnnData files, as scanpy writes them."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.counts import SIZE_FACTORS, Annotations
from dendrolab.core.arrays import Floats
from dendrolab.errors import InputError
from dendrolab.io.text import checked_path


def read_h5ad(path: Path) -> tuple[csr_array, Annotations, Annotations, Floats | None]:
    """The `counts` layer, or else `X`, with the genes, the cells and any size factors."""
    checked_path(path)
    try:
        import anndata
    except ImportError:
        raise InputError(f"{path}: install dendrolab with its [h5ad] extra to read it") from None
    try:
        # AnnData warns of old layouts and repeated names, which are both dealt with.
        with warnings.catch_warnings(action="ignore"):
            data = anndata.read_h5ad(path)
            data.var_names_make_unique()
        factors = data.obs[SIZE_FACTORS].to_numpy(float) if SIZE_FACTORS in data.obs else None
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable .h5ad file ({error})") from None
    values = data.layers.get("counts", data.X)
    if values is None:
        raise InputError(f"{path}: there is neither an X nor a layer named counts")
    matrix = csr_array(values.T, dtype=np.float32)
    return matrix, _annotations(data.var), _annotations(data.obs), factors


def _annotations(frame: Any) -> Annotations:
    text = frame.astype(str).where(frame.notna(), "")
    return Annotations(tuple(map(str, frame.index)), {name: tuple(text[name]) for name in text})
