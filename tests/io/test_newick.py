"""Newick text, read back by our reader and by Biopython."""

from dataclasses import replace
from io import StringIO
from itertools import combinations

import numpy as np
import pytest
from Bio import Phylo
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from dendrolab import Dissimilarity
from dendrolab.cluster.agglomerative import hclust
from dendrolab.errors import InputError
from dendrolab.io.newick import read_newick
from dendrolab.validate.tree_comparison import compare_trees
from support import public_data

names = st.lists(st.text(" _'\"()[]:;,\\\tab1é", max_size=5) | st.text(), min_size=2, unique=True)


def tree_of(ids, seed=0):
    values = np.random.default_rng(seed).integers(0, 6, len(ids) * (len(ids) - 1) // 2) / 7
    return hclust(Dissimilarity(tuple(ids), values), "average")


def biopython(text):
    return Phylo.read(StringIO(text), "newick")


@given(names, st.integers(0, 99))
def test_round_trip_with_any_names_and_support(ids, seed):
    tree = tree_of(ids, seed)
    support = np.where(np.arange(len(ids) - 1) % 3, 0.5, np.nan)
    again = read_newick(tree.newick(support))
    assert again.ids == tuple(ids[item] for item in tree.leaf_order)
    assert compare_trees(tree, again).robinson_foulds == 0
    np.testing.assert_allclose(again.heights, tree.heights, atol=1e-10)


@given(names)
def test_plain_names_need_no_quotes_and_stay_distinct(ids):
    text = tree_of(ids).newick(plain=True)
    assert "'" not in text
    assert len({leaf.name for leaf in biopython(text).get_terminals()}) == len(ids)


@given(st.text("(),:;'[]ab1.-e ", max_size=25))
def test_any_text_gives_a_tree_or_a_clear_error(text):
    try:
        assert len(read_newick(text)) >= 2
    except InputError as error:
        assert "Newick" in str(error) or "duplicate" in str(error)


def test_biopython_finds_the_merge_heights_between_tips_and_the_support():
    tree = tree_of("abcdefgh")
    support = np.array([0.1, 0.25, np.nan, 1, 0.5, 0.75, np.nan])
    theirs = biopython(tree.newick(support))
    distances = [theirs.distance(*pair) for pair in combinations(tree.ids, 2)]
    assert distances == pytest.approx(cophenet(tree.linkage_matrix))
    found = [node.confidence for node in theirs.get_nonterminals() if node.confidence]
    assert sorted(found) == [0.1, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff(c:1.25,\r\n  (a:0.5, b:0.5):0.75\r\n);\r\n",
        "[&R] ('c':1.25[note],(a:5e-1,b:.5)'inner node':0.75)root:0.0;",
        "((c:1):0.25,(a:0.5,b:0.5)100:0.75)",
    ],
)
def test_other_programs_styles_are_read(text):
    assert read_newick(text).newick() == "(c:1.25,(a:0.5,b:0.5):0.75);"


def test_many_children_and_missing_lengths():
    assert read_newick("((a,b,c),d);").heights.tolist() == [2, 2, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a leaf's name but found the end"),
        ("((a,b),c", "expected ',' or '\\)' but found the end"),
        ("(a:x,b);", "expected a branch length but found 'x,b"),
        ("(a:nan,b);", "finite branch length"),
        ("(a,b);(a,b);", "expected the end of the tree"),
        ("(a,a);", "duplicate identifiers: 'a'"),
        ("a;", "two or more leaves"),
    ],
)
def test_bad_text_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_newick(text)


@pytest.mark.parametrize("linkage", ["ward.D2", "complete", "single", "average"])
def test_a_published_tree_equals_ours(linkage):
    table = np.loadtxt(public_data("study/matrices/ABC_fam_dist_matrix.tsv"), str, skiprows=1)
    values = squareform(table[:, 1:].astype(float), checks=False)
    ours = hclust(Dissimilarity(tuple(table[:, 0].tolist()), values), linkage)
    path = public_data(f"study/trees/ABC_hclust_tree_{linkage}_dendrogram.nwk")
    published = read_newick(path.read_text())
    comparison = compare_trees(ours, published)
    assert (comparison.leaves, comparison.robinson_foulds) == (100, 0)
    np.testing.assert_allclose(published.heights, ours.heights, atol=1e-8)


def test_pitfall_14_labels_come_back_unchanged():
    tree = replace(hclust([2]), ids=("a_2", "it's (x):1,y"))
    assert tree.newick() == "('a_2':1,'it''s (x):1,y':1);"
    assert tuple(leaf.name for leaf in biopython(tree.newick()).get_terminals()) == tree.ids
    assert tree.newick(plain=True) == "(a_2:1,it_s__x__1_y:1);"


def test_pitfall_15_branch_lengths_are_half_the_merge_heights():
    tree = hclust(Dissimilarity(("a", "b", "c"), np.array([1.0, 2, 3])), "average")
    assert tree.newick() == "(c:1.25,(a:0.5,b:0.5):0.75);"
