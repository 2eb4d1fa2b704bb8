import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.scores import Scores
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io.matrix import matrix_lines, square_rows
from dendrolab.sweep.readers.inputs import read_input
from support import public_data

BODY = "a-1,0,1,2.5\n2b,1,0,3\nc,2.5,3,0\n"
POINTS = np.random.default_rng(0).normal(size=(30, 3))


def labelled(square):
    return b"".join(matrix_lines([f"s{item}" for item in range(len(square))], square))


@pytest.mark.parametrize(
    "content",
    [
        ",a-1,2b,c\n" + BODY,
        "a.1,X2b,c\n" + BODY,
        "id,c,a-1,2b\na-1,2.5,0,1\n2b,3,1,0\nc,0,2.5,3\n",
        "id,a-1,2b,c\na-1,,,\n2b,1,,\nc,2.5,3,\n",
        "id,a-1,2b,c\na-1,0\n2b,1,0\nc,2.5,3,0\n",
        "id,a-1,2b,c\na-1,0,1,2.5\n2b,0,0,3\nc,0,0,0\n",
        "    3\n" + BODY.replace(",", "  "),
        "3\na-1 0 1\n  2.5\n2b 1 0\n  3\nc 2.5 3\n  0\n",
        "3\na-1 1 2.5\n2b 3\nc\n",
        "3\na-1 0 1\n 2.5\n2b 0 3\nc 0\n",
        "\t3\na-1\n2b\t1\nc\t2.5\t3\n",
        "3\r\na-1 0\r\n\r\n2b 1 0\r\nc 2.5 3 0\r\n",
    ],
)
def test_layouts(write, content):
    distances = read_input(write(content))
    assert isinstance(distances, Dissimilarity)
    assert (distances.ids, distances.values.tolist()) == (("a-1", "2b", "c"), [1, 2.5, 3])
    assert distances.notes == ()


def test_phylip_names_that_are_paths(write):
    path = write("\t2\nmy genomes/E. coli.fna\nmy genomes/2.fna\t0.1\n")
    assert read_input(path).ids == ("my genomes/E. coli.fna", "my genomes/2.fna")


def test_phylip_names_of_ten_letters(write):
    path = write("3\nE. coli   0 1 2\nStrain 1  1 0 3\nAbcdefghij2 3 0\n")
    assert read_input(path).ids == ("E. coli", "Strain 1", "Abcdefghij")


@pytest.mark.parametrize("rows", [("", "1", "2.5 3"), ("1 2.5", "3", ""), ("0", "1 0", "2.5 3 0")])
def test_the_digits_of_a_phylip_name_are_no_distance(write, rows):
    names = ("a 1", "b 2", "c 3")
    distances = read_input(write("3\n" + "".join(map("{:10} {}\n".format, names, rows))))
    assert (distances.ids, distances.values.tolist()) == (names, [1, 2.5, 3])


@pytest.mark.parametrize(
    "content",
    [
        "4\na\nb\t98.5\nc\t80.0\tNA\nd\tNA\tNA\tNA\n",
        "4\na\nb\t98.50\nc\t80.00\t0.00\nd\t0.00\t0.00\t0.00\n",
        "id,a,b,c,d\na,100,98.5,80,\nb,98.5,100,,\nc,80,,100,\nd,,,,100\n",
    ],
)
def test_percent_identities_become_distances(write, content):
    distances = read_input(write(content))
    assert distances.values == pytest.approx([0.015, 0.2, 1, 0.2, 1, 1])
    assert "4 of 6 pairs have no value" in distances.notes[-1]


def test_distances_in_the_range_of_identities_stay_distances(write):
    square = squareform(75 + pdist(POINTS))
    rows = (" ".join([f"s{item}", *map(str, row[:item])]) for item, row in enumerate(square))
    distances = read_input(write("\n".join(["30", *rows])))
    np.testing.assert_array_equal(distances.values, 75 + pdist(POINTS))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,a,b,c\na,0,1,\nb,1,0,3\nc,,3,0\n", "'a' and 'c' is missing"),
        ("id,a,b,c\na,0,1,2\nb,1,0,-3\nc,2,-3,0\n", "'b' and 'c' is -3"),
        ("id,a,b,c\na,0,1,2\nb,1,0,3\n", "must be square"),
        ("id,a,b\na,0,1\nb,1,0\nc,2,3\n", "--kind distances"),
        ("id,a,b,c\na,1,.9,.1\nb,.9,1,.2\nc,.1,.2,1\n", "diagonal is not 0.*--kind hits"),
        ("4\na\nb 1\nc 2 3\n", "4 rows are announced but there are 3"),
        ("3\na\nb 1\nc 2\n", "line 4: the row 'c' should have 2 numbers"),
        ("3\na\nb 1\na 2 3\n", "'a' on lines 2 and 4"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        read_input(write(content))


@pytest.mark.parametrize("content", ["id,V1,V2,V3\n" + BODY, "0 1 2.5\n1 0 3\n2.5 3 0\n"])
def test_a_matrix_without_matching_names_needs_its_kind(write, content):
    with pytest.raises(InputError, match="--kind distances"):
        read_input(write(content))
    assert read_input(write(content), kind="distances").values.tolist() == [1, 2.5, 3]


def test_square_measurements_are_features(write):
    assert isinstance(read_input(write("id,x,y,z\na,0,1,2\nb,5,0,3\nc,7,8,0\n")), Features)
    assert isinstance(read_input(write(",a-1,2b,c\n" + BODY), kind="features"), Features)


@pytest.mark.parametrize("diagonal", [0, 1])
def test_similarities_are_never_taken_for_distances(write, diagonal):
    likeness = np.exp(-pdist(POINTS))
    path = write(labelled(squareform(likeness) + diagonal * np.eye(len(POINTS))))
    with pytest.raises(InputError, match="--kind hits"):
        read_input(path)
    scores = read_input(path, kind="hits")
    assert isinstance(scores, Scores)
    np.testing.assert_array_equal(scores.values, likeness)


def test_clear_distances_may_have_a_constant_diagonal(write):
    distances = read_input(write(labelled(squareform(pdist(POINTS)) + np.eye(len(POINTS)))))
    np.testing.assert_array_equal(distances.values, pdist(POINTS))
    assert "diagonal was ignored" in distances.notes[0]


def test_the_studys_matrices():
    for name in ("ABC_fam", "citocromeC_fam"):
        distances = read_input(public_data(f"study/matrices/{name}_dist_matrix.tsv"))
        assert "If 0 stands for no hit" in distances.notes[-1]
    mostly_false_zeros = public_data("study/matrices/H1_seqs_dist_matrix.tsv")
    with pytest.raises(InputError, match="--kind distances"):
        read_input(mostly_false_zeros)
    assert len(read_input(mostly_false_zeros, kind="distances")) == 100


def test_a_huge_count_is_refused_at_once(write):
    with pytest.raises(TooLargeError, match="past the limit"):
        read_input(write("900000\na\nb 1\n"))


@given(st.lists(st.floats(0, 1e9), min_size=10, max_size=10))
def test_written_matrices_read_back(write, values):
    ids = ("NA", "007", "=x", "#b", "A, a")
    rows = list(square_rows(np.array(values), np.zeros(5)))
    np.testing.assert_array_equal(rows, squareform(values))
    distances = read_input(write(b"".join(matrix_lines(ids, rows))))
    assert (distances.ids, distances.values.tolist()) == (ids, values)
