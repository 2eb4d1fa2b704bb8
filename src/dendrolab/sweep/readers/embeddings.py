"""Vectors that a model made of each item: NumPy's `.npy`, or HDF5 as UniProt writes it."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.limits import check_memory
from dendrolab.errors import InputError
from dendrolab.io.sheets import starts_with
from dendrolab.io.text import FilePath, excerpt, note_line, open_text

_NPY_MAGIC = b"\x93NUMPY"
_HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
_ID_ENDINGS = (".ids.txt", ".ids", ".txt")
_ONE_VECTOR_EACH = "give one vector per item, such as the mean over its residues"


def is_embedding(path: FilePath) -> bool:
    return starts_with(path, _NPY_MAGIC) or starts_with(path, _HDF5_MAGIC)


def read_embedding(path: FilePath, *, first: int | None = None) -> Features:
    """A row per item and a numbered column per dimension. Rows past `first` may go unread."""
    read = _read_npy if starts_with(path, _NPY_MAGIC) else _read_hdf5
    return read(Path(path), first)


def _read_npy(path: Path, first: int | None) -> Features:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError:
        raise InputError(
            f"{path}: the array is cut short, or holds Python objects, which are unsafe to load; "
            "save a plain array of numbers"
        ) from None
    if array.ndim != 2 or not _holds_numbers(array):
        raise InputError(f"{path}: {_described(array)}; {_ONE_VECTOR_EACH}")
    beside = [path.with_suffix(ending) for ending in _ID_ENDINGS]
    if listing := next((file for file in beside if file != path and file.is_file()), None):
        ids, note = _read_ids(listing), f"The rows were named from {listing.name}."
        if len(ids) != len(array):
            raise InputError(
                f"{listing}: {len(ids):,} identifiers for the {len(array):,} rows of {path.name}; "
                "give one a line, with no header"
            )
    else:
        ids = numbered_ids(len(array))
        note = f"The rows were numbered from 1; to name them, list identifiers in {beside[0].name}."
    # A square array may be a matrix of distances, which its first rows alone would not show.
    first = None if array.shape[0] == array.shape[1] else first
    values = _room_for(path, *array[:first].shape)
    values[:] = array[:first]
    return Features(ids[:first], numbered_ids(values.shape[1]), values, (note,))


def _read_ids(path: Path) -> tuple[str, ...]:
    lines: dict[str, int] = {}
    with open_text(path) as handle:
        for line, name in enumerate(map(str.strip, handle), start=1):
            if name:
                note_line(lines, name.removeprefix(">"), line, path)
    return tuple(lines)


def _read_hdf5(path: Path, first: int | None) -> Features:
    import h5py

    try:
        with h5py.File(path, "r") as file:
            ids = tuple(islice(file, first))
            if not ids:
                raise InputError(f"{path}: the file is empty")
            values = _room_for(path, len(ids), len(_vector(path, file, ids[0])))
            for row, name in enumerate(ids):
                vector = _vector(path, file, name)
                if len(vector) != values.shape[1]:
                    raise InputError(
                        f"{path}: {excerpt(name)} has {len(vector):,} values where "
                        f"{excerpt(ids[0])} has {values.shape[1]:,}; {_ONE_VECTOR_EACH}"
                    )
                values[row] = vector[()]
    except OSError as error:
        raise InputError(f"{path}: not a readable HDF5 file ({error})") from None
    return Features(ids, numbered_ids(values.shape[1]), values)


def _vector(path: Path, file: Any, name: str) -> Any:
    import h5py

    vector = file.get(name)
    if not isinstance(vector, h5py.Dataset):
        raise InputError(
            f"{path}: {excerpt(name)} is not a vector, so these are not embeddings by identifier; "
            "for single-cell counts, use `dendrolab cells`"
        )
    if vector.ndim != 1 or not _holds_numbers(vector):
        raise InputError(f"{path}, {excerpt(name)}: {_described(vector)}; {_ONE_VECTOR_EACH}")
    return vector


def _holds_numbers(array: Any) -> bool:
    return bool(array.size and array.dtype.kind in "biuf")


def _described(array: Any) -> str:
    return f"an array of {array.dtype.name} with shape {array.shape}"


def _room_for(path: Path, items: int, dimensions: int) -> Floats:
    what = f"{path}: a table of {items:,} vectors"
    check_memory(what, 2 * 8 * items * dimensions, "use --first, or a file of fewer items")
    return np.empty((items, dimensions))
