"""Cell Ranger's HDF5 matrices, of version 2 and later."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from dendrolab.cells.counts import FEATURE_TYPE, SYMBOL, Annotations
from dendrolab.cells.readers.parts import Parts
from dendrolab.core.identifiers import numbered_repeats
from dendrolab.errors import InputError


def read_tenx_h5(path: Path) -> Parts:
    import h5py

    try:
        with h5py.File(path) as file:
            # Version 2 has a group for each genome.
            groups = [
                one for one in file.values() if isinstance(one, h5py.Group) and "indptr" in one
            ]
            if len(groups) != 1:
                raise ValueError(f"it holds {len(groups)} matrices, not one")
            return _parts(groups[0])
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable Cell Ranger matrix ({error})") from None


def _parts(group: Any) -> Parts:
    def text(name: str) -> tuple[str, ...]:
        return tuple(group[name].asstr("utf-8")[:])

    if "features" in group:
        ids = text("features/id")
        columns = {SYMBOL: text("features/name"), FEATURE_TYPE: text("features/feature_type")}
    else:
        ids, columns = text("genes"), {SYMBOL: text("gene_names")}
    index = np.int32 if len(group["data"]) < 2**31 else np.int64
    arrays = [group[name].astype(index)[:] for name in ("indices", "indptr")]
    matrix = csc_array((group["data"].astype(np.float32)[:], *arrays), tuple(group["shape"]))
    matrix.check_format()
    genes = Annotations(numbered_repeats(ids), columns)
    return Parts(matrix.tocsr(), genes, Annotations(text("barcodes")))
