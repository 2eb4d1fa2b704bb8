"""The rebuilt study against its published files and against R."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo

from dendrolab.core.hits import Hits
from dendrolab.core.results import Method
from dendrolab.study.checks import check_figures
from dendrolab.study.published import read_published
from dendrolab.study.rebuild import WARD, rebuild
from dendrolab.study.records import study_outcome
from dendrolab.study.studied_set import StudiedSet
from support import public_data

SETS = ["abc", "h1", "cytc"]


@pytest.fixture(scope="module")
def cases():
    public_data()
    return {
        each.dataset.name: StudiedSet(each, rebuild(each.hits), None) for each in read_published()
    }


def reference(name, table):
    return pd.read_csv(public_data(f"study/reference/{name}.{table}.tsv"), sep="\t")


def test_the_quirks_on_a_small_table():
    rows = np.array([(0, 1, 80), (1, 0, 100), (2, 1, 20), (2, 3, 40), (0, 0, 500)])
    rebuilt = rebuild(Hits(("d", "c", "b", "a"), *rows.T))
    assert rebuilt.ids == ("d", "c", "b", "a")
    assert rebuilt.matrix.tolist() == [
        [1, 0, 0, 0],
        [0, 1, 0.75, 0],
        [0, 0.75, 1, 0.5],
        [0, 0, 0.5, 1],
    ]
    assert rebuilt.pairs_without_hit == 3
    assert len(rebuilt.trees) == 9


def test_published_numbers(cases):
    def coefficient(name, linkage):
        return cases[name].rebuilt.trees[Method("study", "hclust", linkage)].coefficient

    assert round(coefficient("abc", "single"), 7) == 0.4836667
    assert round(coefficient("h1", "ward.D2"), 7) == 0.9592296
    assert round(coefficient("cytc", "ward.D2"), 7) == 0.8447488
    assert round(coefficient("cytc", "single"), 7) == 0.9586281
    assert np.isnan(coefficient("h1", "single"))
    assert [cases[name].rebuilt.k for name in SETS] == [4, 3, 2]


@pytest.mark.parametrize("name", SETS)
def test_matrices_and_coefficients(cases, name):
    rebuilt = cases[name].rebuilt
    np.testing.assert_allclose(rebuilt.matrix, cases[name].published.matrix, rtol=0, atol=1e-12)
    table = reference(name, "coefficients")
    ours = [rebuilt.trees[Method("study", *row[:2])].coefficient for row in table.to_numpy()]
    np.testing.assert_allclose(ours, table.coefficient, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", SETS)
def test_curves_equal_r(cases, name):
    for linkage, expected in reference(name, "curves").groupby("linkage"):
        curves = cases[name].rebuilt.curves[linkage]
        for column in ("wss", "silhouette", "log_w"):
            ours = np.nan_to_num(getattr(curves, column))
            np.testing.assert_allclose(ours, expected[column], rtol=0, atol=1e-9)
        # Each gap is a mean of 100 draws, so two differ by a standard error of gap_se * 0.14.
        assert (np.abs(curves.gap - expected.gap) < 4 * 0.14 * expected.gap_se).all()


def branches(source):
    return {
        frozenset(leaf.name for leaf in clade.get_terminals()): clade.branch_length or 0
        for clade in Phylo.read(source, "newick").find_clades()
    }


@pytest.mark.parametrize(
    ("name", "prefix"), list(zip(SETS, ["ABC", "H1", "CitochromeC"], strict=True))
)
@pytest.mark.parametrize("linkage", ["ward.D2", "complete", "single", "average"])
def test_trees_equal_the_published_in_biopython(cases, tmp_path, name, prefix, linkage):
    tree = cases[name].rebuilt.trees[Method("study", "hclust", linkage)]
    (tmp_path / "ours.nwk").write_text(tree.newick())
    theirs = public_data(f"study/trees/{prefix}_hclust_tree_{linkage}_dendrogram.nwk")
    assert branches(tmp_path / "ours.nwk") == pytest.approx(branches(theirs), abs=1e-9)


def test_every_kind_of_difference_is_a_mismatch(cases, tmp_path):
    case = cases["h1"]
    published, ward = case.published, case.rebuilt.trees[WARD]
    stretched = replace(ward, linkage_matrix=ward.linkage_matrix * [1, 1, 1 + 1e-6, 1])
    changes = {
        "coefficient, single": {"coefficients": {"single": 0.0}},
        "coefficient, ward.D2": {"coefficients": {"ward.D2": 0.9592297}},
        "silhouette's k": {"k": 4},
        "hit excerpt": {"hit_excerpt": published.hit_excerpt[::-1]},
        "matrix excerpt": {"matrix_excerpt": np.add(published.matrix_excerpt, 2e-6).tolist()},
        "matrix": {"matrix": published.matrix + 1e-11},
        "tree, ward.D2": {"trees": {"ward.D2": stretched}},
        "tree, single": {"trees": {"single": ward}},
    }
    assert all(check.matches for check in case.checks)
    for figure, change in changes.items():
        wrong = replace(published, **change)
        assert [c.figure for c in check_figures(wrong, case.rebuilt) if not c.matches] == [figure]
        (failure,) = study_outcome([replace(case, published=wrong)], tmp_path).failures
        assert failure.startswith(f"h1, {figure}: published")
