"""`dendrolab reproduce`, from the command line to the page and the store."""

import subprocess
import sys

import pandas as pd
import pytest
from mlflow import MlflowClient

from support import dendrolab, public_data


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    public_data()
    folder = tmp_path_factory.mktemp("reproduce")
    return folder, dendrolab("reproduce", cwd=folder)


def test_published_is_printed_beside_computed(reproduced):
    _, process = reproduced
    rows = [line.split() for line in process.stdout.splitlines()]
    assert ["coefficient,", "single", "0.4836667", "0.4836667", "match"] in rows
    assert ["coefficient,", "single", "undefined", "undefined", "match"] in rows
    assert "25 of 25 published figures match" in process.stdout


def test_files(reproduced):
    results = reproduced[0] / "results/reproduce"
    table = pd.read_csv(results / "coefficients.tsv", sep="\t")
    assert list(table) == ["dataset", "algorithm", "linkage", "coefficient"]
    assert table.dataset.value_counts().to_dict() == {"abc": 9, "h1": 9, "cytc": 9}
    assert table.coefficient.isna().sum() == 2
    assert len(list(results.glob("published/*/trees/*.nwk"))) == 27
    assert len(list(results.glob("corrected/*/clusters.tsv"))) == 3


def test_what_the_mistakes_changed(reproduced):
    table = pd.read_csv(
        reproduced[0] / "results/reproduce/conclusions.tsv", sep="\t", index_col=[0, 1]
    )
    families = table.loc["abc"].loc["Ward's four groups are the four families."]
    assert families.tolist() == [
        "Ward's tree cut at 4: ARI 0.89 with family",
        "Ward's tree cut at 4: ARI 1.00 with family",
        "holds",
    ]
    for name, claim in [
        ("h1", "Ward's groups follow the four clades."),
        ("h1", "Single linkage has no defined coefficient."),
        ("cytc", "Single linkage has the highest coefficient."),
    ]:
        assert table.loc[name].loc[claim].verdict == "does not hold"


def test_every_published_tree_is_a_run(reproduced):
    client = MlflowClient(f"sqlite:///{reproduced[0]}/mlruns/mlflow.db")
    experiment = client.get_experiment_by_name("dendrolab").experiment_id
    runs = client.search_runs([experiment], "params.procedure = 'as published'")
    assert [run.data.tags["dendrolab.kind"] for run in runs] == ["method"] * 27
    ward = next(run for run in runs if run.info.run_name == "h1 as published: study_hclust_ward.D2")
    assert round(ward.data.metrics["coefficient"], 7) == 0.9592296
    assert len(client.get_metric_history(ward.info.run_id, "rows.gap")) == 6


def test_the_page_shows_both_halves(reproduced, page):
    page.goto((reproduced[0] / "results/reproduce/report.html").as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 12
    before, after = (page.locator("h3").nth(index).bounding_box() for index in (0, 1))
    assert before["y"] == after["y"]
    page.get_by_text("full report").first.click()
    assert "abc" in page.title()


def test_the_papers_excerpts_stand_beside_the_computed_ones(reproduced, page):
    page.goto((reproduced[0] / "results/reproduce/report.html").as_uri())
    pairs = page.locator(".excerpts").all()
    for pair, value in zip(pairs, ["258", "0.788484"], strict=True):
        printed, computed = pair.locator("table").all()
        assert value in printed.inner_text()
        assert printed.inner_text() == computed.inner_text()
        assert printed.bounding_box()["y"] == computed.bounding_box()["y"]


def test_in_a_preview_the_link_gives_way_to_the_runs_name(reproduced, page):
    """MLflow puts the page in a sandboxed frame, as a blob."""
    page.set_content('<iframe sandbox="allow-scripts"></iframe>')
    page.evaluate(
        """text => document.querySelector("iframe").src =
            URL.createObjectURL(new Blob([text], {type: "text/html"}))""",
        (reproduced[0] / "results/reproduce/report.html").read_text(),
    )
    preview = page.frame_locator("iframe")
    preview.get_by_text("report.html of the run “h1”").wait_for()
    assert preview.locator("a").count() == 0
    client = MlflowClient(f"sqlite:///{reproduced[0]}/mlruns/mlflow.db")
    experiment = client.get_experiment_by_name("dendrolab").experiment_id
    (run,) = client.search_runs([experiment], "attributes.run_name = 'h1'")
    assert "report.html" in [file.path for file in client.list_artifacts(run.info.run_id)]


@pytest.mark.slow
def test_a_mismatch_gives_a_non_zero_exit(reproduced):
    with_no_tolerance = (
        "import dendrolab.study.checks as checks; checks.HEIGHT_TOLERANCE = 0\n"
        "from dendrolab.cli import main; main()"
    )
    options = ["reproduce", "--published-only", "--out", "strict"]
    process = subprocess.run(
        [sys.executable, "-c", with_no_tolerance, *options],
        cwd=reproduced[0],
        capture_output=True,
        text=True,
    )
    assert process.returncode == 1
    assert "MISMATCH" in process.stdout
    assert "error: abc, tree, ward.D2" in process.stderr
    assert not (reproduced[0] / "strict/corrected").exists()


def test_without_the_data_one_message_lists_every_file(tmp_path):
    process = dendrolab("reproduce", cwd=tmp_path, env={"DENDROLAB_DATA": "empty"}, check=False)
    assert process.returncode == 1
    assert process.stderr.startswith("error: DENDROLAB_DATA names empty")
    assert process.stderr.count("  from  https://") == 22
    assert not (tmp_path / "results").exists()
