import re

import pytest
from playwright.sync_api import expect
from workspaces import (
    assert_admits_only_its_link,
    listening_addresses,
    read_tsv,
    split_link,
    started,
    wait_until,
)

from support import dendrolab, public_data

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    fasta, folder = public_data("study/sequences/ABC.faa"), tmp_path_factory.mktemp("abc")
    names = re.findall(r">(\S+)", fasta.read_text())
    (folder / "labels.tsv").write_text("".join(f"{name}\t{name.split('-')[0]}\n" for name in names))
    dendrolab("run", fasta, "--k", 4, "--labels", "labels.tsv", cwd=folder)
    return folder


def test_four_clusters_of_abc_are_its_four_families(workspace):
    rows = read_tsv(workspace / "results/ABC/clusters.tsv")
    assert len({(row["id"].split("-")[0], row["cluster"]) for row in rows}) == 4
    assert len({row["cluster"] for row in rows}) == 4
    summary = read_tsv(workspace / "results/ABC/summary.tsv")
    ward = [row for row in summary if (row["metric"], row["linkage"]) == ("study", "ward.D2")]
    assert [float(row[key]) for row in ward for key in row if key.startswith("ari")] == [1, 1]


def test_the_mlflow_ui_shows_runs_metrics_and_a_dendrogram(workspace, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": 2200, "height": 1600})
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)
    with started("ui", "--no-browser", "--port", 0, cwd=workspace) as server:
        link = wait_until(lambda: re.search(r"http://\S+", server.log.read_text()))[0]
        assert server.log.read_text().startswith(link)
        origin, _ = split_link(link)
        assert_admits_only_its_link(link, "/health")
        assert listening_addresses(server) == {"127.0.0.1"}

        page.goto(link)
        for column in ("silhouette", "coefficient", "dataset"):
            expect(page.get_by_role("columnheader", name=column).first).to_be_visible()
        last = read_tsv(workspace / "results/ABC/summary.tsv")[-1]
        expect(page.get_by_text(last["coefficient"][:8]).first).to_be_visible()
        page.screenshot(path=workspace / "runs.png")
        page.get_by_role("link", name=f"ABC {last['metric']}_diana").click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("tree.nwk.txt").first.click()
        expect(page.get_by_text("ABC1-Q03024").first).to_be_visible()
        page.get_by_text("dendrogram.svg").first.click()
        page.wait_for_function(
            "[...document.images].some(img => img.src.startsWith('blob:') && img.naturalWidth)"
        )
        page.screenshot(path=workspace / "dendrogram.png")

        page.goto(link)
        page.get_by_role("link", name="ABC", exact=True).click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html").first.click()
        report = page.frame_locator("iframe")
        report.locator("[data-cluster='1']:visible").click()
        report.get_by_text("Save FASTA").click()
        expect(report.locator("#panel-status")).to_contain_text("cluster_1.fasta was copied")
        page.screenshot(path=workspace / "report.png")
    assert [url for url in requested if url.startswith("http") and origin not in url] == []


def test_the_browser_is_opened_without_the_secret_in_its_arguments(workspace, page):
    (workspace / "browser").write_text('#!/bin/sh\necho "$1" > opened\n')
    (workspace / "browser").chmod(0o700)
    opened = workspace / "opened"
    with started("ui", "--port", 0, cwd=workspace, env={"BROWSER": "./browser"}) as server:
        address = wait_until(lambda: opened.exists() and opened.read_text()).strip()
        assert split_link(server.log.read_text().split()[0])[1] not in address
        page.goto(address, wait_until="commit")
        expect(page.get_by_role("link", name="ABC", exact=True)).to_be_visible(timeout=120_000)
