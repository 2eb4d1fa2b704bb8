"""MLflow's first screen and the page of a whole experiment, in Chromium."""

import re

import pytest
from playwright.sync_api import expect
from workspaces import started, wait_until

from dendrolab.core.record import Record
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking import tags
from dendrolab.tracking.history import find_run
from dendrolab.tracking.store import Store
from dendrolab.tracking.tracker import Origin, Tracker
from support import dendrolab

WARD, SINGLE = "evidence_hclust_ward.D2", "study_hclust_single"


def tracker(store, flow, experiment):
    return Tracker(store, experiment, Origin(flow, "flow run", "owner", {}, ".", {}))


def log_sweep(store, dataset, version, scores, *, drift=None):
    log, params = tracker(store, "sweep", "trees").log, {"dataset": dataset}
    for method, score in scores.items():
        metrics = {"selection_score": score, "coefficient": 0.5, "silhouette": 0.25, "k": 3}
        log(
            Record(
                f"{dataset} {method}",
                params,
                metrics,
                tags={tags.DIGEST: version, tags.KIND: "method"},
            )
        )
    own = {tags.DIGEST: version, tags.KIND: "answer", tags.SERIES: dataset}
    if drift:
        own[tags.PREVIOUS] = find_run(store, dataset).info.run_id
    answer = params | {"recommended": max(scores, key=scores.get)}
    log(Record(dataset, answer, {"items": 20, "k": 3, **(drift or {})}, tags=own))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    store = Store(Workspace(tmp_path_factory.mktemp("compared")))
    trial = Record("unite folds full lca", {"dataset": "unite"}, {"genus_accuracy": 0.875})
    tracker(store, "crossval", "a/b").log(trial)
    log_sweep(store, "H1_seqs_raw", "old", {WARD: 0.1, SINGLE: 0.2, "study_diana": 0.3})
    log_sweep(store, "<b>'", "only", {WARD: 0.4, SINGLE: 0.6})
    log_sweep(
        store,
        "H1_seqs_raw",
        "new",
        {WARD: 0.9, SINGLE: 0.7},
        drift={"drift.ari": 0.75, "drift.added": 1},
    )
    return store.workspace.root


def rows_of(table):
    return [row.locator("th, td").all_inner_texts() for row in table.locator("tr").all()]


def test_an_experiments_page_sets_methods_against_the_newest_data(workspace, page):
    assert "Open results/experiment_trees.html" in dendrolab("compare", cwd=workspace).stdout
    page.goto((workspace / "results/experiment_trees.html").as_uri())
    scores = page.locator("#sweep details", has_text="selection_score")
    assert rows_of(scores) == [
        ["method", "<b>'", "H1_seqs_raw"],
        [WARD, "0.400", "0.900"],
        [SINGLE, "0.600", "0.700"],
    ]
    assert scores.locator(".chosen").all_inner_texts() == ["0.900", "0.600"]
    assert [row[2:] for row in rows_of(page.locator("#drift table"))] == [
        ["items", "clusters", "agreement", "added"],
        ["20", "3", "0.750", "1"],
        ["20", "3", "\N{EN DASH}", "\N{EN DASH}"],
    ]
    assert page.locator("#drift img").evaluate("image => image.naturalWidth")


def test_an_experiment_is_compared_by_name(workspace):
    dendrolab("compare", "a/b", "--out", "named", cwd=workspace)
    (path,) = workspace.glob("named/*.html")
    assert "folds full lca" in path.read_text() and "0.875" in path.read_text()


@pytest.mark.slow
def test_mlflows_first_screen_shows_the_scores_and_keeps_them(workspace, page):
    def expect_columns(*names):
        for name in names:
            heading = page.get_by_role("columnheader", name=name).first
            expect(heading).to_be_in_viewport(ratio=1, timeout=120_000)

    scores = ("dataset", "selection_score", "coefficient", "silhouette")
    page.set_viewport_size({"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    with started("ui", "--no-browser", "--port", 0, cwd=workspace) as server:
        link = wait_until(lambda: re.search(r"http://\S+", server.log.read_text()))[0]
        page.goto(link)
        expect_columns(*scores)
        name = page.get_by_role("link", name=f"H1_seqs_raw {WARD}").first
        expect(name).to_be_in_viewport(ratio=1)
        assert name.evaluate("link => link.scrollWidth <= link.clientWidth")
        page.screenshot(path=workspace / "first.png")

        page.get_by_role("columnheader", name="selection_score").first.click()
        page.wait_for_url(re.compile("orderByKey=metrics"))
        name.click()
        page.get_by_role("tab", name="Artifacts").wait_for()
        page.go_back()
        expect_columns(*scores)
        page.reload()
        expect_columns(*scores)

        page.get_by_role("button", name="Views").first.click()
        page.get_by_text("Drift", exact=True).click()
        expect_columns("drift.ari", "drift.added")
        page.goto(link.replace("experiments/2/", "experiments/1/"))
        expect_columns("genus_accuracy")
