"""Counts that are already in memory: AnnData, a DataFrame, or a dense or sparse array."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.counts import Annotations
from dendrolab.cells.readers.h5ad import anndata_parts
from dendrolab.cells.readers.orientation import Axis, oriented
from dendrolab.cells.readers.parts import Parts
from dendrolab.core.identifiers import numbered_ids
from dendrolab.errors import InputError


def object_parts(data: Any, cells_in: Axis | None) -> Parts:
    """An array's rows and columns are numbered from 1. The caller's data are never changed."""
    if hasattr(data, "obs_names"):
        return anndata_parts(data)
    is_frame = hasattr(data, "columns")
    try:
        values = data.to_numpy(np.float32, na_value=np.nan) if is_frame else data
        matrix = csr_array(values, dtype=np.float32, copy=True)
        down, across = map(numbered_ids, matrix.shape)
    except (TypeError, ValueError):
        raise InputError("the counts must be a table of numbers, with no other column") from None
    heading = ""
    if is_frame:
        down, across = tuple(map(str, data.index)), tuple(map(str, data.columns))
        heading = str(data.index.name or "")
    return oriented(matrix, Annotations(down, heading=heading), across, cells_in)
