"""`dendrolab classify` and `dendrolab crossval`, as users run them."""

from dataclasses import replace

import pytest
from Bio.Seq import reverse_complement
from workspaces import logged_runs, mlflow_client, read_tsv

from dendrolab.errors import InputError
from dendrolab.storage.cache import Cache
from dendrolab.storage.workspace import Workspace
from dendrolab.taxonomy import files
from dendrolab.taxonomy.crossval import Condition, run_trials
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.readers.references import ReferenceSource
from dendrolab.taxonomy.report import crossval_summary
from dendrolab.taxonomy.settings import CrossvalSettings
from support import dendrolab

SINTAX = Options(method="sintax")


@pytest.fixture
def classify(tmp_path, evolved_fasta):
    def run(text, options=SINTAX, reference=evolved_fasta, out=tmp_path / "out.tsv", **more):
        (tmp_path / "queries").write_text(text)
        cache = Cache(Workspace(tmp_path))
        queries = tmp_path / "queries"
        files.classify_file(queries, ReferenceSource(reference), out, options, cache=cache, **more)
        return out

    return run


def test_classify_needs_no_service_and_calibrates_once(tmp_path, evolved, evolved_fasta):
    reads = {"007": evolved.residues[0], "=1+1": reverse_complement(evolved.residues[9]), "NA": ""}
    fastq = (f"@{name} more\n{read}\n+\n{'I' * len(read)}\n" for name, read in reads.items())
    (tmp_path / "reads.fq").write_text("".join(fastq))
    command = ["classify", "reads.fq", "--reference", evolved_fasta, "--out"]
    assert "Calibrating on 256 records" in dendrolab(*command, "a.tsv", cwd=tmp_path).stderr
    again = dendrolab(*command, "b.tsv", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "species 66.7%" in again
    assert not any(word in again for word in ("Calibrating", " prefect", " mlflow", " sklearn"))

    rows = read_tsv(tmp_path / "a.tsv")
    assert rows == read_tsv(tmp_path / "b.tsv")
    assert [(row["id"], row["species"], row["strand"]) for row in rows] == [
        ("007", "Species0", "+"),
        ("'=1+1", "Species2", "-"),
        ("NA", "", ""),
    ]
    assert float(rows[0]["species_confidence"]) > 0.9


def test_the_tabbedout_form(classify, evolved):
    out = classify(
        f">q one\n{evolved.residues[0]}\n>none\nACGT\n",
        Options(method="sintax", format="tabbedout"),
    )
    named = [f"{name[0].lower()}:{name}" for name in evolved.lineages[0]]
    proposed = ",".join(f"{name}(1.00)" for name in named)
    assert out.read_text() == f"q one\t{proposed}\t+\t{','.join(named)}\nnone\t\t\t\n"


def test_streaming_in_parts_changes_nothing(classify, evolved_fasta, monkeypatch):
    whole = classify(evolved_fasta.read_text()).read_text()
    monkeypatch.setattr(files, "QUERIES_IN_MEMORY", 32)
    assert classify(evolved_fasta.read_text()).read_text() == whole
    assert whole.count("\n") == 257


def test_a_fault_late_in_the_queries_leaves_the_old_result(classify, evolved_fasta, monkeypatch):
    monkeypatch.setattr(files, "QUERIES_IN_MEMORY", 32)
    out = classify(">q\nACGT\n")
    before = out.read_text()
    with pytest.raises(InputError, match=r"line 513: .*'broken'"):
        classify(evolved_fasta.read_text() + ">broken\nAC!GT\n")
    assert out.read_text() == before


def test_an_edited_reference_is_indexed_again(classify, evolved, evolved_fasta, tmp_path):
    reference, query = tmp_path / "r.fa", f">q\n{evolved.residues[0]}\n"
    for genus in ("Genus0", "Other0"):
        reference.write_text(evolved_fasta.read_text().replace("Genus0", genus))
        assert read_tsv(classify(query, reference=reference))[0]["genus"] == genus


def test_an_input_is_never_overwritten(classify, tmp_path):
    with pytest.raises(InputError, match="is an input"):
        classify(">q\nACGT\n", out=tmp_path / "queries")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "blast"}, "choose from calibrated, sintax, lca"),
        ({"cutoff": 80}, "from 0 to 1"),
        ({"aligner": "blastn"}, "need --method lca"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        Options(**options)


@pytest.fixture(scope="module")
def study(tmp_path_factory, evolved_fasta):
    folder = tmp_path_factory.mktemp("study")
    reference = folder / "<b>.fasta"
    # One class only, so that the class test has nothing to remove.
    reference.write_text("".join(evolved_fasta.read_text().splitlines(keepends=True)[:128]))
    tests = [f"--test={test}" for test in ("folds", "genus", "class")]
    options = [*tests, "--folds=2", "--removals=1"]
    return folder, dendrolab("crossval", reference, *options, cwd=folder).stdout


def test_crossval_gives_every_method_the_same_splits(study):
    folder, printed = study
    rows = [
        row
        for row in read_tsv(folder / "results/<b>_crossval/crossval.tsv")
        if row["rank"] == "genus"
    ]
    assert len(rows) == 2 * 2 * 3
    # Had a removed genus reached training, its queries would count as known.
    assert {(row["test"], row["known"], row["novel"]) for row in rows} == {
        ("folds", "64", "0"),
        ("genus", "0", "32"),
    }
    assert all(row["tp"] == "0" for row in rows if row["test"] == "genus")
    assert all(float(row["accuracy"]) > 0.9 for row in rows if row["test"] == "folds")
    assert "The class test was left out" in printed


def test_crossval_logs_a_run_for_each_case(study):
    folder, _ = study
    runs = {run.info.run_name: run.data for run in logged_runs(mlflow_client(folder))}
    assert len(runs) == 12 + 1
    for row in read_tsv(folder / "results/<b>_crossval/crossval.tsv"):
        metrics = runs[f"<b> {row['test']} {row['reads']} {row['method']}"].metrics
        assert metrics["classify_cpu_seconds"] == float(row["classify_cpu_seconds"])
        for name in ("tp", "tn", "fp", "fn", "accuracy", "overclassification_rate"):
            if row[name] != "NA":
                assert metrics[f"{row['rank']}_{name}"] == pytest.approx(float(row[name]), abs=1e-5)


def test_the_page_shows_its_figures_and_keeps_names_as_text(study, page):
    page.goto((study[0] / "results/<b>_crossval/crossval.html").as_uri())
    assert page.locator("section.answer h2").inner_text() == "<b>"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert "of the known" in page.locator(".lead").inner_text()
    text = page.inner_text("main")
    assert "Naming nothing would score" in text
    assert "dealt into 2 parts" in text and "Genus removed: 1 random part " in text
    assert "Class removed" not in text


def test_a_study_that_finds_nothing_does_not_lead_with_its_accuracy(evolved):
    # Each tested species is novel, or else has no name.
    truth = evolved.take(range(8))
    truth = replace(truth, lineages=(*truth.lineages[:4], *[(*truth.lineages[4][:-1], "")] * 4))
    trials = {}
    for method, cutoff in (("sintax", 0), ("lca", None)):
        options = Options(method=method, cutoff=cutoff, identity_filter=method == "lca")
        trial = run_trials(evolved.take(range(8, 32)), truth, {"full": truth.residues}, options)
        trials[Condition("r", "tenth", "full", method)] = trial["full"]
    assert crossval_summary.headline(trials) == [
        "Every tenth record, full length, at the rank of species:",
        "lca wrongly named 0.0% of the novel (accuracy 100.0%).",
        "sintax wrongly named 100.0% of the novel (accuracy 0.0%).",
        "Naming nothing would score 100.0%: 0 queries' taxa were known and 4 novel.",
    ]
    assert [bool(row["Best"]) for row in crossval_summary.summary(trials)] == [False, True]
    assert "parts" not in "".join(
        crossval_summary.splits_run(trials, CrossvalSettings(reference="r"))
    )


@pytest.mark.slow
def test_crossval_removes_the_taxon_that_is_named(evolved_fasta, tmp_path):
    options = ["--remove=family3", "--method=sintax", "--reads=full", "--out=out"]
    dendrolab("crossval", evolved_fasta, *options, cwd=tmp_path)
    rows = {row["rank"]: row for row in read_tsv(tmp_path / "out/crossval.tsv")}
    assert {row["test"] for row in rows.values()} == {"family Family3"}
    assert (rows["order"]["known"], rows["family"]["novel"]) == ("16", "16")


@pytest.mark.slow
def test_an_experiment_file_classifies_as_a_tracked_run(tmp_path, evolved_fasta, classify):
    expected = classify(evolved_fasta.read_text()).read_text()
    lines = ['flow = "classify"', 'queries = "queries"', 'method = "sintax"', 'out = "flow.tsv"']
    (tmp_path / "job.toml").write_text("\n".join([*lines, f'reference = "{evolved_fasta}"']))
    dendrolab("run", "job.toml", cwd=tmp_path)
    assert (tmp_path / "flow.tsv").read_text() == expected
    [run] = logged_runs(mlflow_client(tmp_path))
    assert (run.data.metrics["queries"], run.data.metrics["named_genus"]) == (256, 1)
