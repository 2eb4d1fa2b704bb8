import unicodedata

import pytest
from openpyxl import Workbook

from dendrolab.errors import InputError
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.sweep.readers.inputs import read_dataset

EXPECTED = {"NA": "kinase", "007": "toxin one", "c": "toxin one"}


@pytest.mark.parametrize(
    ("content", "level"),
    [
        ("id\tfamily\nNA\tkinase\n007\ttoxin one\nc\ttoxin one\n", "family"),
        ("NA\tkinase\n007\ttoxin one\nc\ttoxin one\n", "label"),
        ("Our classes\n\nstrain;family\nc;toxin one\n007;toxin one\nNA;kinase\nd;\n", "family"),
        ("family,strain\nkinase,NA\ntoxin one,007\ntoxin one,c\n", "family"),
        ('"","x"\n"NA","kinase"\n"007","toxin one"\n"c","toxin one"\n"c","toxin one"\n', "x"),
    ],
)
def test_layouts(write, content, level):
    assert read_labels(write(content), EXPECTED) == {level: EXPECTED}


def test_levels_with_gaps(write):
    labels = read_labels(write("id\tclass\tgroup\na\tA\nb\tB\nc\tB\tB1\n"))
    assert labels == {"class": {"a": "A", "b": "B", "c": "B"}, "group": {"c": "B1"}}
    labels = read_labels(write("a,k__A;p__B,1\nb,k__A;p__C,2\n"))
    assert labels == {
        "label": {"a": "k__A;p__B", "b": "k__A;p__C"},
        "label_2": {"a": "1", "b": "2"},
    }


def test_a_first_row_with_a_gap_is_not_a_header(write):
    labels = read_labels(write("a\tA\t\nb\tB\tB1\nc\tC\tC1\n"), ("a", "b", "c"))
    assert labels == {"label": {"a": "A", "b": "B", "c": "C"}, "label_2": {"b": "B1", "c": "C1"}}


def test_workbook(tmp_path):
    book = Workbook()
    for row in [("id", "group"), (12, 1), ("007", 2)]:
        book.active.append(row)
    book.save(tmp_path / "labels.xlsx")
    assert read_labels(tmp_path / "labels.xlsx") == {"group": {"12": "1", "007": "2"}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\nb\n", "needs a column of identifiers and one of labels"),
        ("id\tclass\n", "there are no labels"),
        ("id\tclass\na\tx\nb\tx\na\ty\n", "'a' has different labels on lines 2 and 4"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        read_labels(write(content))


def test_matching():
    ids = ("sp|P02287|H2B", unicodedata.normalize("NFD", "é"), "c", "d")
    labels = {"class": {"P02287": "1", "é": "2", ">c": "3", "z": "4"}}
    matched, notes = match_labels(labels, ids, "labels.tsv")
    assert matched == {"class": dict(zip(ids, "123", strict=False))}
    assert notes[0] == "1 of 4 items have no label: d."
    assert notes[1].endswith("z.")
    with pytest.raises(InputError, match=r"labels\.tsv: no label matches an item"):
        match_labels(labels, ("x", "y"), "labels.tsv")


def test_labels_choose_the_axis_of_a_data_set(write):
    table = write("gene,s1,s2\ng1,1,2\ng2,3,5\ng3,8,13\n", "my.data.csv.gz")
    dataset = read_dataset(table, labels=write("group,sample\nA,s2\nB,s1\n"))
    assert (dataset.name, dataset.data.ids) == ("my.data", ("s1", "s2"))
    assert dataset.labels == {"group": {"s1": "B", "s2": "A"}}
