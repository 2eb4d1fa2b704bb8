import re
from dataclasses import replace
from html import escape

import numpy as np
import pytest
from playwright.sync_api import expect

from dendrolab import Partition, Sequences, Tree
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import LEVELS, Grouping
from dendrolab.sweep.report.files import analysis_files
from support import dendrolab, public_data


def picture(page, view):
    return re.sub(r"clip\d+", "", page.inner_html(view))


def test_the_page_opens_with_the_answer(show, files):
    page = show(files["report.html"])
    expect(page.locator(".lead")).to_have_text(
        "Of these 61 proteins, 60 fall into 3 groups: Histone H1, Histone H2B and Histone H2A. "
        "The other one has no relative that could be detected here."
    )
    expect(page.locator(".flag b")).to_have_text(
        ["Unrelated.", "Fragments.", "Duplicates.", "Labels."]
    )
    expect(page.locator(".marked")).to_contain_text("average")

    before = [picture(page, canvas) for canvas in ("#tree", "#distances", "#map")]
    expect(page.locator("[data-cluster]:visible")).to_have_count(4)
    page.get_by_role("button", name="coarse").first.click()
    expect(page.locator("[data-cluster]:visible")).to_have_count(3)
    assert not {picture(page, canvas) for canvas in ("#tree", "#distances", "#map")} & set(before)


def test_search_and_zoom(show, files):
    page = show(files["report.html"])
    rows, whole = page.locator("#rows"), picture(page, "#tree")
    everything = "Rows 1 to 61 of 61."
    expect(rows).to_have_text(everything)
    page.click("#zoom-in")
    expect(rows).to_have_text("Rows 16 to 46 of 61.")
    assert picture(page, "#tree") != whole
    page.click("#zoom-all")
    assert picture(page, "#tree") == whole

    page.click("#tree", position={"x": 99, "y": 200})
    page.mouse.wheel(0, -100)
    expect(rows).not_to_have_text(everything)

    page.fill("#search", "h2b")
    expect(page.locator("#found")).to_contain_text("20 matches")
    expect(rows).to_have_text(everything)
    page.press("#search", "Enter")
    expect(rows).not_to_have_text(everything)
    page.fill("#search", "(.*")
    expect(page.locator("#found")).to_have_text("0 matches")

    page.locator("[data-cluster='2']:visible").click()
    page.click("text=Show in the tree")
    page.hover("#tree", position={"x": 99, "y": 300})
    expect(page.locator("#tip")).to_contain_text("Cluster 2: Histone H2B (20), medium level")


def test_markup_stays_text(show, files, markup):
    page = show(files["report.html"])
    page.fill("#search", "onerror")
    expect(page.locator("#matches")).to_contain_text(markup)
    page.click("#matches button")
    expect(page.locator("#panel-title")).to_have_text(markup)
    page.keyboard.press("Escape")
    expect(page.locator("#tree")).to_contain_text(markup[:20])
    expect(page.get_by_text(f"A note on {markup}")).to_be_visible()
    expect(page.locator("img:not([src^='data:'])")).to_have_count(0)


def test_the_page_works_in_a_sandbox_like_mlflows(show, files):
    inner = escape(files["report.html"].decode())
    frame = f'<iframe sandbox="allow-scripts" width="700" height="500" srcdoc="{inner}"></iframe>'
    page = show(f'<meta charset="utf-8">{frame}'.encode()).frame_locator("iframe")
    page.locator("#search").fill("p59")
    expect(page.locator("#found")).to_have_text("1 match")
    expect(page.locator("#files a[href]")).to_have_count(0)
    page.locator("[data-cluster='3']:visible").click()
    page.get_by_text("Save FASTA").click()
    expect(page.locator("#panel-status")).to_contain_text("medium_cluster_3.fasta was copied")


@pytest.mark.parametrize(("count", "cluster"), [(2, 1), (20, 0)])
def test_no_groups(show, analyse, count, cluster):
    sequences = Sequences(numbered_ids(count), ("ACD",) * count)
    analysis = analyse(sequences, np.zeros((count, 2)), [cluster] * count, has_groups=False)
    page = show(analysis_files(analysis)["report.html"])
    expect(page.locator(".lead")).to_have_text(
        f"No groups were found among these {count} proteins."
    )
    expect(page.locator("#rows")).to_have_text(f"Rows 1 to {count} of {count}.")


def test_a_chain_of_50000_items(show, histones):
    count, known = 50_000, histones.dataset.data
    ids = (*known.ids, *numbered_ids(count - len(known)))
    steps = np.arange(count - 1)
    tree = Tree.from_joins(ids, np.arange(count), steps + 1.0, steps)
    partition = Partition(ids, 1 + np.arange(count) // 10)
    firsts = dict(enumerate(ids[::10], 1))
    grouping = Grouping(partition, np.ones(count), dict.fromkeys(firsts, 1.0), firsts)
    answer = replace(
        histones.answer,
        tree=tree,
        headline=grouping,
        levels=dict.fromkeys(LEVELS, grouping),
        node_support=np.ones(count - 1),
        unrelated=np.zeros(count, bool),
    )
    dataset = replace(histones.dataset, data=Sequences(ids, ("ACD",) * count))
    content = analysis_files(replace(histones, dataset=dataset, answer=answer))["report.html"]
    assert len(content) < 6_000_000
    page = show(content)
    page.fill("#search", "43210")
    expect(page.locator("#found")).to_have_text("1 match")
    expect(page.locator("#rows")).not_to_contain_text("Rows 1 to")
    page.fill("#cut-k", "40000")
    page.click("#matches button")
    expect(page.locator("#panel")).to_contain_text("cut into 40,000 groups")
    expect(page.locator("#panel table").last.locator("tbody tr")).to_have_count(5)


@pytest.mark.slow
def test_a_keyword_search_for_h1_is_shown_to_be_a_mixture(show, tmp_path):
    dendrolab("run", public_data("study/sequences/H1_seqs_raw.faa"), cwd=tmp_path)
    page = show((tmp_path / "results/H1_seqs_raw/report.html").read_bytes())
    expect(page.locator(".lead")).to_contain_text("Histone H1, Histone H2B/H2A")
    # H2A and H2B share the histone fold, so they are one family with two divisions.
    divisions = page.locator("div[data-level=medium] tbody")
    for name in ("Histone H2A", "Histone H2B"):
        expect(divisions).to_contain_text(name)
    expect(page.locator(".flag b").first).to_have_text("Unrelated.")
