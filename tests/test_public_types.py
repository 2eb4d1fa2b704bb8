"""The public types take what a script has at hand."""

import numpy as np
import pytest
from Bio.Seq import Seq

from dendrolab import Dissimilarity, Partition, Sequences, Tree, align_all, diana, hclust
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
