"""Users' own embeddings as an input."""

import h5py
import numpy as np
import pytest

from dendrolab import find_groups
from dendrolab.errors import InputError
from dendrolab.sweep.readers.inputs import read_input

IDS = tuple(f"{family}{member:05}" for family in "OPQ" for member in range(8))
RANDOM = np.random.default_rng(0)
CENTRES = np.repeat(RANDOM.normal(0, 0.05, (3, 1024)), 8, axis=0)
VECTORS = (CENTRES + RANDOM.normal(0, 0.02, CENTRES.shape)).astype(np.float16)


def npy(folder, array=VECTORS, ids=IDS):
    np.save(folder / "vectors.npy", array)
    if ids:
        (folder / "vectors.ids.txt").write_text("\r\n".join(ids) + "\r\n\r\n", "utf-8-sig")
    return folder / "vectors.npy"


def hdf5(folder, vectors=VECTORS, ids=IDS):
    with h5py.File(folder / "per-protein.h5", "w") as file:
        for name, vector in zip(ids, vectors, strict=False):
            file[name] = vector
    return folder / "per-protein.h5"


@pytest.mark.parametrize("save", [npy, hdf5])
def test_vectors_are_a_table_of_items_by_features(tmp_path, save):
    path = save(tmp_path)
    features = read_input(path)
    assert (features.ids, features.values.dtype) == (IDS, np.float64)
    np.testing.assert_array_equal(features.values, VECTORS)
    np.testing.assert_array_equal(read_input(path, first=5).values, VECTORS[:5])
    clusters = find_groups(path).clusters["cluster"]
    found = sorted(tuple(sorted(members.index)) for _, members in clusters.groupby(clusters))
    assert found == [IDS[:8], IDS[8:16], IDS[16:]]


def test_rows_without_identifiers_are_numbered_and_the_note_says_how_to_name_them(tmp_path):
    features = read_input(npy(tmp_path, ids=()))
    assert features.ids[:2] == ("1", "2")
    assert "vectors.ids.txt" in features.notes[0]


def test_a_square_array_of_distances_is_not_taken_for_vectors(tmp_path):
    path = npy(tmp_path, np.array([[0, 1, 5], [1, 0, 6], [5, 6, 0]]), IDS[:3])
    with pytest.raises(InputError, match="--kind distances if"):
        read_input(path)
    distances = read_input(path, kind="distances")
    assert (distances.ids, distances.values.tolist()) == (IDS[:3], [1, 5, 6])


@pytest.mark.parametrize(
    ("save", "array", "ids", "message"),
    [
        (npy, VECTORS, ("id", *IDS), "25 identifiers for the 24 rows"),
        (npy, VECTORS[:2], ("a", "a"), "'a' on lines 1 and 2"),
        (npy, np.zeros((2, 30, 8)), (), r"shape \(2, 30, 8\); give one vector per item"),
        (npy, np.array({"a": [1.0]}), (), "Python objects"),
        (hdf5, np.zeros((2, 30, 8)), IDS, r"'O00000'.*\(30, 8\); give one vector per item"),
        (hdf5, [np.zeros(4), np.zeros(5)], IDS, "'O00001' has 5 values where 'O00000' has 4"),
        (hdf5, VECTORS, ("matrix/data",), "dendrolab cells"),
        (hdf5, VECTORS, (), "the file is empty"),
    ],
)
def test_refusals(tmp_path, save, array, ids, message):
    with pytest.raises(InputError, match=message):
        read_input(save(tmp_path, array, ids))


@pytest.mark.parametrize("save", [npy, hdf5])
@pytest.mark.parametrize("size", [9, 40, 3000])
def test_a_file_that_is_cut_short_is_refused(tmp_path, save, size):
    path = save(tmp_path)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match=path.name):
        read_input(path)


@pytest.mark.parametrize("option", [{"kind": "protein"}, {"cluster": "columns"}, {"kind": "hits"}])
def test_options_that_do_not_fit_vectors_are_refused(tmp_path, option):
    with pytest.raises(InputError, match="a vector per item"):
        read_input(npy(tmp_path), **option)
