"""Counts that are already in memory: AnnData, a DataFrame, or a dense or sparse array."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.counts import Annotations, numbered_repeats
from dendrolab.cells.readers.h5ad import Parts, anndata_parts
from dendrolab.errors import InputError


def object_parts(data: Any) -> Parts:
    """Genes are rows, as in a file, except in AnnData. An array's are numbered from 1."""
    if hasattr(data, "obs"):
        return anndata_parts(data)
    try:
        matrix = csr_array(data, dtype=np.float32, copy=True)
        genes, cells = matrix.shape
    except (TypeError, ValueError):
        raise InputError("the counts must be a table of numbers") from None
    down = getattr(data, "index", range(1, genes + 1))
    across = getattr(data, "columns", range(1, cells + 1))
    rows = Annotations(numbered_repeats(map(str, down)))
    return matrix, rows, Annotations(tuple(map(str, across))), None
