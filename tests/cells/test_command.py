"""`dendrolab cells` with real Prefect and MLflow."""

import re
from collections import Counter

import pandas as pd
import pytest
from simulated_cells import in_batches, simulate_counts, write_tenx
from workspaces import logged_runs, mlflow_client, prefect_rows, read_tsv, visible_files

from dendrolab import analyse_cells
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.settings import CellsSettings
from dendrolab.validate.agreement import adjusted_rand
from support import dendrolab, public_data

SWEEP = ("--k", 15, "--k", 20, "--algorithm", "slm", "--algorithm", "Leiden")
OPTIONS = (*SWEEP, "--resolution", 0.2, "--resolution", 3, "--score_threhsold", 1e-4)
AWKWARD_NAME = "=<b>$x^$</b>"
# The median place of the blue pixels, from 0 to 1 within all that are drawn, counted upwards.
BLUE_PIXELS = """() => {
  const canvas = document.getElementById("gene-map");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const drawn = [...Array(data.length / 4).keys()].filter((at) => data[4 * at + 3] === 255);
  const blue = drawn.filter((at) => data[4 * at + 2] > data[4 * at] + 40);
  return [(at) => at % canvas.width, (at) => -Math.floor(at / canvas.width)].map((place) => {
    const [all, own] = [drawn, blue].map((pixels) => Float64Array.from(pixels, place).sort());
    return (own[own.length >> 1] - all[0]) / (all.at(-1) - all[0]);
  });
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    counts = simulate_counts([90, 70, 40], genes=500)
    write_tenx(counts, folder / "sample")
    features = "".join(f"{gene}\t{AWKWARD_NAME}\n" for gene in counts.genes.ids)
    (folder / "sample/features.tsv").write_text(features)
    labels = ("--labels", "sample/labels.tsv")
    dendrolab("cells", "sample", *OPTIONS, *labels, "--threads", 2, cwd=folder)
    return folder


def test_the_tables_are_completed(folder):
    cells, truth = (
        read_tsv(folder / "results/sample/cells.tsv"),
        read_tsv(folder / "sample/labels.tsv"),
    )
    assert [row["cell"] for row in cells] == [row["cell"] for row in truth]
    found = [row["Clusters"] for row in cells]
    assert adjusted_rand([row["population"] for row in truth], found) == 1
    assert Counter(found) == {"1": 90, "2": 70, "3": 40}
    genes = read_tsv(folder / "results/sample/genes.tsv")
    assert len(genes) == 500
    assert list(genes[0]) == ["gene", "Symbol", "Used.for.analysis"]
    assert {row["Used.for.analysis"] for row in genes} == {"TRUE", "FALSE"}
    assert genes[0]["Symbol"] == "'" + AWKWARD_NAME


def test_each_combination_is_a_run_and_one_is_recommended(folder):
    client = mlflow_client(folder)
    runs = logged_runs(client)[:8]
    swept = {
        tuple(run.data.params[name] for name in ("resolution", "k", "algorithm")) for run in runs
    }
    assert len(swept) == 8
    assert {run.data.params["score_threshold"] for run in runs} == {"0.0001"}
    (best,) = (run for run in runs if run.data.metrics["recommended"])
    assert (best.data.params["resolution"], best.data.metrics["ari"]) == ("0.2", 1)
    assert "report.html" in {file.path for file in client.list_artifacts(best.info.run_id)}


def test_the_report_shows_every_figure_and_names_as_text(folder, page):
    page.goto((folder / "results/sample/report.html").as_uri())
    assert page.inner_text(".lead") == "3 clusters in 200 cells."
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8
    assert AWKWARD_NAME in page.inner_text("table")
    page.wait_for_selector("#gene-table td")
    assert AWKWARD_NAME in page.inner_text("#gene-status")
    assert "resolution: 0.2, 3" in page.text_content("details")


def test_the_library_writes_the_same_files(folder, tmp_path):
    options = {"k": [15, 20], "algorithm": ["slm", "Leiden"], "resolution": [0.2, 3]}
    labels = folder / "sample/labels.tsv"
    found = analyse_cells(folder / "sample", labels=labels, score_threshold=1e-4, **options)
    assert visible_files(found.save(tmp_path).parent) == visible_files(folder / "results/sample")
    written = pd.read_csv(folder / "results/sample/cells.tsv", sep="\t", index_col=0).fillna("")
    pd.testing.assert_frame_equal(found.cells, written, check_dtype=False)


@pytest.mark.slow
def test_two_samples_are_swept_with_and_without_correction(tmp_path):
    samples = in_batches(simulate_counts([160, 120], genes=600), ["01", "01"])
    for name, counts in zip("AB", samples, strict=True):
        write_tenx(counts, tmp_path / name)
    dendrolab("cells", "A", "B", "--resolution", 0.5, cwd=tmp_path)
    cells = read_tsv(tmp_path / "results/A+B/cells.tsv")
    make_up = read_tsv(tmp_path / "results/A+B/samples.tsv")
    listed = {(row["cluster"], name): int(row[name]) for row in make_up for name in "AB"}
    assert listed == Counter((row["Clusters"], row["Sample"]) for row in cells)
    assert Counter(row["Clusters"] for row in cells) == {"1": 160, "2": 120}
    runs = {
        run.data.params["corrected"]: run.data.metrics
        for run in logged_runs(mlflow_client(tmp_path))
    }
    assert runs["True"]["mixing"] > 0.8 > 0.2 > runs["False"]["mixing"]
    assert (runs["True"]["recommended"], runs["True"]["survival"] > 0.85) == (1, True)


@pytest.mark.slow
def test_typing_cd19_shows_the_b_cells(tmp_path, page):
    found = analyse_cells(public_data("expression/pbmc3k"))
    labels = pd.read_csv(public_data("expression/pbmc3k/labels.tsv"), sep="\t", index_col=0).label
    b_cells = found.cells["Clusters"][labels.index[labels == "B"]].mode()[0]
    page.goto(found.save(tmp_path).as_uri())
    page.wait_for_selector("#gene-table td")
    page.get_by_label("Gene", exact=True).fill("cd19")
    shares = page.locator("#gene-table td:nth-child(3)").all_inner_texts()
    shares = pd.Series([int(text[:-1]) for text in shares], range(1, len(shares) + 1))
    counts = read_counts(public_data("expression/pbmc3k"))
    has_it = counts.matrix[[counts.symbols.index("CD19")]].toarray()[0] > 0
    expected = pd.Series(100 * has_it, found.cells.index).groupby(found.cells["Clusters"]).mean()
    assert shares.tolist() == expected.drop(0).round().tolist()
    assert shares.idxmax() == b_cells

    # The blue on the canvas lies where the B cells do on the map.
    blue = page.evaluate(BLUE_PIXELS)
    places = pd.read_csv(tmp_path / "embedding.tsv", sep="\t", index_col=0)[["tSNE_1", "tSNE_2"]]
    places = (places - places.min()) / (places.max() - places.min())
    centres = places.groupby(found.cells["Clusters"]).median()
    assert ((centres - blue) ** 2).sum(axis=1).idxmin() == b_cells

    page.fill("#gene", "NOSUCHGENE")
    assert "is not in the matrix" in page.inner_text("#gene-status")


@pytest.mark.slow
def test_one_thread_and_no_labels_give_the_same_clusters(folder):
    dendrolab("cells", "sample", *OPTIONS, "--threads", 1, "--force", "--out", "one", cwd=folder)
    one, two = visible_files(folder / "one"), visible_files(folder / "results/sample")
    for name in ("cells.tsv", "sweep_clusters.tsv", "embedding.tsv", "components.tsv"):
        assert one[name] == two[name]


@pytest.mark.slow
def test_an_experiment_file_reuses_the_components(folder):
    (folder / "finer.toml").write_text('input = "sample"\nout = "finer"\nresolution = 5\nk = 15\n')
    process = dendrolab("cells", "finer.toml", cwd=folder)
    assert "a lower resolution may suit" in process.stdout
    cached = "select 1 from task_run where name like 'find_components%' and state_name = 'Cached'"
    assert prefect_rows(folder, cached)


@pytest.mark.slow
def test_flags_win_over_a_step_and_a_step_over_our_defaults(folder):
    (folder / "step.xml").write_text(
        "<step><module>clustering-seurat</module><parameters><parameter>"
        "<name>k</name><value>9</value></parameter></parameters></step>"
    )
    dendrolab("cells", "sample", "--step", "step.xml", "--k", 25, "--out", "step", cwd=folder)
    (run,) = read_tsv(folder / "step/sweep.tsv")
    assert (run["k"], run["resolution"], run["clusters"]) == ("25", "0.8", "3")
    assert list(read_tsv(folder / "step/cells.tsv")[0]) == ["cell", "Clusters"]
    assert {row["Used.for.analysis"] for row in read_tsv(folder / "step/genes.tsv")} == {"TRUE"}


@pytest.mark.slow
def test_too_few_cells_is_one_line_and_writes_nothing(folder):
    process = dendrolab("cells", "sample", "--k", 500, "--out", "none", cwd=folder, check=False)
    assert process.returncode == 1
    assert re.fullmatch(r"error: too few cells for k = 500: there are 200.*\n", process.stderr)
    assert not (folder / "none").exists()


def test_every_parameter_is_a_flag_that_states_its_default(tmp_path):
    text = " ".join(dendrolab("cells", "--help", cwd=tmp_path).stdout.split())
    for name in CellsSettings.parameter_names():
        stated = re.search(rf"--{name}\b.*?\[default: (.*?)\]", text)[1]
        default = CellsSettings.model_fields[name].default
        values = default if isinstance(default, tuple) else [default]
        assert stated.endswith({"True": "yes", "False": "no"}.get(last := str(values[-1]), last))
