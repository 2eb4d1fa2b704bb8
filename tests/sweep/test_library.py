"""`find_groups` takes what a notebook holds, and gives what the command writes."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from workspaces import families, visible_files, write_fasta

from dendrolab import find_groups, load_runs, read_fasta
from dendrolab.errors import InputError
from support import dendrolab

PROTEINS = families([7, 6, 5])
ONE_TREE = {"algorithm": "hclust", "linkage": "average"}
TRUTH = np.repeat([0, 1, 2], [14, 9, 7])
POINTS = np.random.default_rng(0).normal(size=(30, 5)) + 12 * np.eye(5)[TRUTH]
NAMES = [f"s{row}" for row in range(30)]
TABLE = pd.DataFrame(POINTS, index=NAMES, columns=list("vwxyz"))


def clusters(data, **options):
    return find_groups(data, **ONE_TREE, **options).clusters


def is_the_truth(found):
    return len(set(zip(found, TRUTH, strict=True))) == len(set(found)) == 3


def test_sequences_in_any_holder_give_the_files_answer(tmp_path):
    path = write_fasta(tmp_path / "p.faa", PROTEINS)
    expected = clusters(path)
    assert expected["cluster"].value_counts().tolist() == [7, 6, 5]
    for held in (
        {name: text.lower() + "*" for name, text in reversed(PROTEINS.items())},
        pd.Series(PROTEINS),
        SeqIO.parse(path, "fasta"),
        SeqIO.to_dict(SeqIO.parse(path, "fasta")),
        read_fasta(path),
    ):
        assert_frame_equal(clusters(held), expected)
    assert clusters(list(PROTEINS.values()))["cluster"].tolist() == [1] * 7 + [2] * 6 + [3] * 5


def test_a_table_in_any_holder_gives_the_files_answer(tmp_path):
    from anndata import AnnData

    path = tmp_path / "t.csv"
    annotated = TABLE.assign(site="here", Total=TABLE.sum(axis=1))
    annotated.to_csv(path)
    expected = clusters(path)
    assert is_the_truth(expected["cluster"][NAMES])
    for held in (
        annotated,
        TABLE.sample(frac=1, random_state=0),
        TABLE.convert_dtypes(),
        pd.read_csv(path),
        pd.read_csv(path, index_col=0),
        AnnData(TABLE),
    ):
        assert_frame_equal(clusters(held), expected)
    assert_frame_equal(clusters(TABLE.T, cluster="columns"), expected)


@pytest.mark.parametrize(
    "held", [POINTS, POINTS.tolist(), csr_array(POINTS), pdist(POINTS), squareform(pdist(POINTS))]
)
def test_items_without_names_keep_their_order(held):
    found = clusters(held)
    assert found.index.tolist() == list(range(1, 31))
    assert is_the_truth(found["cluster"])


def test_a_numbered_frame_can_be_joined_with_its_clusters():
    counts = pd.DataFrame(POINTS.round().astype(int), columns=list("vwxyz"), index=range(5, 35))
    assert is_the_truth(counts.join(clusters(counts))["cluster"])


def test_a_square_frame_is_distances_whatever_the_order_of_its_columns():
    square = pd.DataFrame(squareform(pdist(POINTS)), index=NAMES, columns=NAMES)
    groups = find_groups(square[NAMES[::-1]], **ONE_TREE)
    assert groups.summary["metric"].tolist() == ["given"]
    assert is_the_truth(groups.clusters["cluster"][NAMES])


def test_a_frame_of_hits(tmp_path):
    rows = [(a, b, 500 if a == b else 200) for a in PROTEINS for b in PROTEINS if a[:2] == b[:2]]
    hits = pd.DataFrame(rows, columns=["query", "subject", "bitscore"])
    hits.to_csv(tmp_path / "hits.csv", index=False)
    assert_frame_equal(clusters(hits), clusters(tmp_path / "hits.csv"))


@pytest.mark.parametrize(
    "labels",
    [
        TRUTH,
        pd.Series(TRUTH),
        dict(zip(NAMES, TRUTH, strict=True)),
        pd.DataFrame({"label": TRUTH}, index=NAMES)[::-1],
    ],
)
def test_labels_in_any_holder_score_the_answer(labels):
    levels = find_groups(TABLE, labels=labels, **ONE_TREE).levels
    assert levels.query("headline")["ari.label"].tolist() == [1]


@pytest.mark.parametrize("as_array", [False, True])
def test_the_labels_of_a_shuffled_frame_stay_with_their_rows(as_array):
    frame = pd.DataFrame(POINTS).assign(label=TRUTH).sample(frac=1, random_state=0)
    labels = frame.pop("label")
    groups = find_groups(frame.to_numpy() if as_array else frame, labels=labels, **ONE_TREE)
    assert groups.levels.query("headline")["ari.label"].tolist() == [1]


@pytest.mark.parametrize(
    ("held", "options", "cause"),
    [
        ([], {}, "empty"),
        (7, {}, "one int"),
        ({"a": "MKT"}, {}, "two items"),
        ({"a": "MKT", "b": None}, {}, "'b' is a NoneType"),
        ({"a": "MKT", "b": "MK#"}, {}, "record 2: the sequence of 'b'"),
        (pd.DataFrame({"id": ["a", "b"], "seq": ["MKT", "MKV"]}), {}, "as a Series"),
        (TABLE.assign(w=["n.d.", *POINTS[1:, 1]]), {}, "'w' .* 'n.d.'"),
        (TABLE.set_axis(["a"] * 30), {}, "duplicate"),
        (TABLE.T.corr().abs(), {}, "may not be a distance matrix"),
        (TABLE, {"labels": [1, 2]}, "2 labels"),
        (TABLE, {"kk": 3}, "no setting 'kk'"),
        (TABLE, {"out": "here"}, "save"),
    ],
)
def test_bad_input_names_its_cause(held, options, cause):
    with pytest.raises(InputError, match=cause):
        find_groups(held, **options)


def test_names_stay_text_in_the_figure_and_the_notebook_view(tmp_path):
    groups = find_groups(TABLE.rename(index=lambda name: f"<i>$^{{{name}$"), **ONE_TREE)
    assert "<i>" not in groups._repr_html_() and "3 groups" in repr(groups)
    figure = Figure()
    assert groups.plot(ax=figure.subplots()) is figure
    figure.savefig(tmp_path / "tree.png")
    names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert names == [groups.tree.ids[leaf] for leaf in groups.tree.leaf_order]


def test_saving_again_keeps_an_edit(tmp_path):
    groups = find_groups(TABLE, **ONE_TREE)
    groups.save(tmp_path)
    (tmp_path / "clusters.tsv").write_text("mine")
    with pytest.warns(UserWarning, match="edited"):
        groups.save(tmp_path)
    assert (tmp_path / "clusters.edited.tsv").read_text() == "mine"


def test_no_service_is_loaded_and_nothing_is_written(tmp_path):
    script = (
        "import sys, dendrolab; dendrolab.find_groups([1, 5, 5], linkage='average').clusters;"
        "assert not {'prefect', 'mlflow', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_the_tables_and_files_equal_the_commands(tmp_path):
    genes = {
        name: text.translate(str.maketrans("DEFHIKLMNPQRSVWY", "ACGT" * 4))
        for name, text in PROTEINS.items()
    }
    TABLE.to_csv(tmp_path / "table.csv")
    inputs = {
        write_fasta(tmp_path / "proteins.faa", PROTEINS): PROTEINS,
        write_fasta(tmp_path / "genes.fna", genes): genes,
        tmp_path / "table.csv": TABLE,
    }
    dendrolab("run", *inputs, cwd=tmp_path)
    for path, held in inputs.items():
        folder, groups = tmp_path / "results" / path.stem, find_groups(held)
        for name in ("clusters", "summary", "levels"):
            written = pd.read_csv(folder / f"{name}.tsv", sep="\t")
            table = getattr(groups, name).reset_index(drop=name != "clusters")
            assert_frame_equal(table, written)
        saved = find_groups(path).save(tmp_path / "saved" / path.stem).parent
        assert visible_files(saved) == visible_files(folder)

    runs = load_runs(tmp_path).query("dataset == 'table' and role == 'method'")
    assert sorted(runs["silhouette"]) == sorted(groups.summary["silhouette"])
