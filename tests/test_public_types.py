"""The public types take what a script has at hand."""

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from dendrolab import Dissimilarity, Partition, Sequences, Tree, agnes, align_all, diana, hclust
from dendrolab.errors import InputError


@pytest.mark.parametrize("values", [[1, 2, 3], (1, 2.0, 3), np.array([1, 2, 3], dtype=np.uint8)])
def test_dissimilarities_from_lists_and_integers(values):
    d = Dissimilarity(["a", "b", 7], values)
    assert d.ids == ("a", "b", "7")
    assert hclust(d, "average").newick() == "(7:1.25,(a:0.5,b:0.5):0.75);"
    assert diana(d).heights.tolist() == [1, 3]


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_an_array_of_floats_is_not_copied(precision):
    values = np.ones(3, dtype=precision)
    assert Dissimilarity(("a", "b", "c"), values).values is values


def test_a_square_list_is_refused_with_the_way_out():
    with pytest.raises(InputError, match="squareform"):
        Dissimilarity(["a", "b"], [[0, 1], [1, 0]])


def test_trees_partitions_and_sequences_from_lists():
    assert Tree(["a", "b", "c"], [[0, 1, 1, 2], [2, 3, 4, 3]]).cut_at(2).tolist() == [1, 1, 2]
    assert (Partition(["a", "b", "c"], [1, 0, 1]).clusters == 1).sum() == 2
    assert align_all(Sequences(["a", "b"], [Seq("MKTAYIAKQR"), "KTAYLAK"])).tolist() == [32]


def test_a_misspelt_alphabet_is_not_taken_for_protein():
    with pytest.raises(InputError, match="unknown alphabet 'DNA'"):
        Sequences(["a", "b"], ["ACGT", "ACGA"], "DNA")


def test_records_are_aligned_by_their_residues():
    records = [SeqRecord(Seq("MKTAYIAKQR"), id="a"), SeqRecord(Seq("KTAYLAK"), id="b")]
    for held in (records, iter(records), {"a": "MKTAYIAKQR", "b": "KTAYLAK"}):
        assert align_all(held).tolist() == [32]


@pytest.mark.parametrize("build", [hclust, agnes, diana])
@pytest.mark.parametrize("seed", range(5))
def test_a_tree_of_named_items_does_not_depend_on_their_order(build, seed):
    random = np.random.default_rng(seed)
    names = list("abcdefghijkl")
    tied = pd.DataFrame(squareform(random.integers(1, 4, 66)), index=names, columns=names)
    rows = random.permutation(names).tolist()
    tree = build(tied.loc[rows, random.permutation(names)])
    assert tree.ids == tuple(rows)
    heights = pd.DataFrame(squareform(cophenet(tree.linkage_matrix)), index=rows, columns=rows)
    expected = squareform(cophenet(build(tied.to_numpy()).linkage_matrix))
    assert (heights.loc[names, names].to_numpy() == expected).all()


@pytest.mark.parametrize("square", [[[0, 1], [2, 0]], [[1, 0.5], [0.5, 1]], [[0, 1, 2], [1, 0, 3]]])
def test_a_table_that_is_no_distance_matrix_is_refused(square):
    with pytest.raises(InputError, match="a distance matrix must be"):
        hclust(square)
