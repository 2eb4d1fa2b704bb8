import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from dendrolab import Partition, Tree
from dendrolab.core.identifiers import numbered_ids
from dendrolab.errors import InputError
from dendrolab.report.colouring import colour_together
from dendrolab.report.curves import Line, Panel, line_grid
from dendrolab.report.dendrogram import dendrogram
from dendrolab.report.layout import MIXED, branch_paths, lay_out
from dendrolab.report.palette import NEUTRAL, PALE
from dendrolab.report.silhouette import silhouette_plot
from dendrolab.report.strips import cluster_strip, label_strips
from dendrolab.report.svg import Scale, shorten_all
from dendrolab.report.tanglegram import tanglegram, untangle

seeds = st.integers(0, 10_000)


def random_tree(count, seed=0):
    random = np.random.default_rng(seed)
    heights = random.random(count - 1)
    return Tree.from_joins(numbered_ids(count), random.permutation(count), heights, heights)


def chain(count):
    steps = np.arange(count - 1)
    return Tree.from_joins(numbered_ids(count), np.arange(count), steps + 1.0, steps)


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind("{*}text")]


def crossings(left, right):
    targets = np.argsort(right.leaf_order)[left.leaf_order]
    return sum(first > second for first, second in combinations(targets, 2))


@given(st.integers(2, 60), seeds)
def test_branches_cover_the_pixels_of_scipys_dendrogram(count, seed):
    tree = random_tree(count, seed)
    across, down = Scale(0, 1, 100, 0), Scale(0, count, 0, 32)
    drawn = hierarchy.dendrogram(tree.linkage_matrix, no_plot=True)
    expected = set()
    for rows, heights in zip(drawn["icoord"], drawn["dcoord"], strict=True):
        x = np.rint(across(np.array(heights))).astype(int)
        y = np.floor(down(np.array(rows) / 10)).astype(int)
        expected |= {("H", y[end], step) for end in (0, 3) for step in range(x[1], x[end])}
        expected |= {("v", x[1], step) for step in range(y[1], y[2])}

    path = "".join(branch_paths(lay_out(tree), np.zeros(2 * count - 1, int), across, down).values())
    found = []
    for x, y, way, end in re.findall(r"M(\d+) (\d+)\.5([Hv])(\d+)", path):
        line, steps = (y, (int(x), int(end))) if way == "H" else (x, (int(y), int(y) + int(end)))
        found += [(way, int(line), step) for step in range(*steps)]
    assert sorted(found) == sorted(expected)


@given(st.lists(st.integers(0, 2), min_size=2, max_size=30), seeds)
def test_a_node_takes_the_one_cluster_below_it(clusters, seed):
    tree = random_tree(len(clusters), seed)
    below = [{cluster} - {0} for cluster in clusters]
    for first, second in tree.children:
        below.append(below[first] | below[second])
    expected = [MIXED if len(found) > 1 else max(found, default=0) for found in below]
    assert lay_out(tree).node_clusters(np.array(clusters)).tolist() == expected


def test_a_small_dendrogram_names_its_leaves_in_order():
    tree = random_tree(10)
    support = np.append(np.full(8, 0.87), np.nan)
    partition = Partition(tree.ids, tree.cut(3))
    tree = Tree(tuple(f"leaf {name}" for name in tree.ids), tree.linkage_matrix)
    labels = {"family": {"leaf 1": "kinase"}}
    written = texts(dendrogram(tree, partition, labels, title="Ten", support=support))
    leaves = [text for text in written if text.startswith("leaf")]
    assert leaves == [tree.ids[leaf] for leaf in hierarchy.leaves_list(tree.linkage_matrix)]
    assert {"Ten", "Merge height", "family", "kinase", "no label", "87"} <= set(written)


@pytest.mark.parametrize("grow", [random_tree, chain])
@pytest.mark.parametrize("k", [5, 20_000])
def test_figures_of_50000_leaves_stay_small(grow, k):
    tree = grow(50_000)
    partition = Partition(tree.ids, tree.cut(k))
    labels = {"noise": {name: name[-3:] for name in tree.ids}}
    assert len(dendrogram(tree, partition, labels, title="")) < 400_000
    assert len(silhouette_plot(partition, np.linspace(-1, 1, 50_000), title="")) < 60_000


@given(st.text(min_size=1, max_size=20))
def test_any_name_gives_valid_svg(name):
    tree = Tree((name, f"{name}<b>"), chain(2).linkage_matrix)
    svg = dendrogram(tree, Partition(tree.ids, tree.cut(2)), {name: {name: name}}, title=name)
    assert any(text.endswith("<b>") for text in texts(svg) if text)


@given(st.lists(st.text("ab", max_size=3), unique=True), st.integers(0, 60), st.integers(0, 60))
def test_shortened_names_stay_distinct(middles, before, after):
    names = ["x" * before + middle + "y" * after for middle in middles]
    short = shorten_all(names, 24)
    assert len(set(short)) == len(names)
    assert max(map(len, short), default=0) <= 24


@given(st.integers(1, 30), st.integers(0, 30), st.integers(1, 20), seeds)
def test_a_colour_means_one_thing_and_neighbours_differ(k, more, kinds, seed):
    tree = random_tree(80, seed)
    levels = [cluster_strip(Partition(tree.ids, cut)) for cut in tree.cuts([k, k + more])]
    labels = {"kind": dict(zip(tree.ids, map(str, tree.cut(kinds) * 7 % 23), strict=True))}
    levels, [labelled] = colour_together(levels, label_strips(labels, tree.ids), tree.leaf_order)

    def members(strip):
        own = (code for code, ink in enumerate(strip.colours) if ink not in (NEUTRAL, *PALE))
        return [(strip.colours[code], set(np.flatnonzero(strip.codes == code))) for code in own]

    meaning = {}
    for ink, items in members(levels[0]) + members(levels[1]):
        assert meaning.setdefault(ink, items) == items
    for ink, items in members(labelled):
        cluster = meaning.get(ink, items)
        assert len(cluster & items) > len(cluster | items) / 2
    for ink, cluster in members(levels[0]):
        assert all(own == ink for own, items in members(labelled) if items == cluster)
    for strip in (*levels, labelled):
        codes = strip.codes[tree.leaf_order]
        inks = np.array(strip.colours)[codes]
        assert np.array_equal(codes[1:] == codes[:-1], inks[1:] == inks[:-1])


def test_the_silhouette_plot_gives_each_clusters_mean():
    partition = Partition(numbered_ids(5), np.array([7, 2, 7, 2, 0]))
    written = texts(silhouette_plot(partition, np.array([0.2, 0.8, -0.4, 0.6, 1]), title="t"))
    assert {"Cluster 2: n = 2, mean 0.70", "Cluster 7: n = 2, mean -0.10"} <= set(written)


def test_flat_and_undefined_curves_are_drawn():
    lines = [Line([1, 2], [0, 0]), Line([1, 2], [np.nan, -np.inf]), Line([3], [1e-12], "one")]
    svg = line_grid([Panel("", [line], "k", "gap", chosen=1) for line in lines], title="t")
    assert "gap: undefined" in texts(svg)
    assert b"nan" not in svg


@given(st.integers(2, 40), seeds)
def test_a_tree_with_turned_branches_untangles_fully(count, seed):
    tree = random_tree(count, seed)
    matrix = tree.linkage_matrix.copy()
    matrix[:, :2] = np.random.default_rng(seed).permuted(matrix[:, :2], axis=1)
    assert crossings(*untangle(tree, Tree(tree.ids, matrix))) == 0


def test_untangling_keeps_the_trees_and_removes_most_crossings():
    points = np.random.default_rng(0).normal(size=(80, 2))
    trees = [Tree(numbered_ids(80), hierarchy.linkage(points, way)) for way in ("ward", "average")]
    turned = untangle(*trees)
    assert crossings(*turned) < crossings(*trees) / 3
    for before, after in zip(trees, turned, strict=True):
        assert np.array_equal(*(hierarchy.cophenet(t.linkage_matrix) for t in (before, after)))


def test_a_tanglegram_shows_the_common_leaves_only():
    matrix = chain(4).linkage_matrix
    left, right = Tree(tuple("abcd"), matrix), Tree(tuple("edcb"), matrix)
    written = texts(tanglegram(left, right, titles=("old", "<new>")))
    assert [written.count(name) for name in ("a", "b", "e", "<new>")] == [0, 2, 0, 1]
    with pytest.raises(InputError, match="fewer than two"):
        tanglegram(left, Tree(tuple("dxyz"), matrix), titles=("", ""))
