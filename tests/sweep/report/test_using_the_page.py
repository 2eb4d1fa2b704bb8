"""Opening, copying and saving, in Chromium."""

from dataclasses import replace
from importlib.metadata import version
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from Bio import SeqIO
from playwright.sync_api import expect
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from dendrolab.core.features import Features
from dendrolab.sweep.report.files import analysis_files


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.suggested_filename, download.value.path()


def pasted(page):
    page.evaluate("panel.close(), document.body.append(document.createElement('textarea'))")
    page.locator("textarea").last.press("ControlOrMeta+v")
    return page.locator("textarea").last.input_value()


def texts(path):
    return [node.text or "" for node in ElementTree.parse(path).iterfind(".//{*}text")]


def test_a_group_of_any_level_is_copied_and_saved(show, histones, files):
    page, data = show(files["report.html"]), histones.dataset.data
    page.get_by_role("button", name="coarse").first.click()
    page.locator("[data-cluster='2']:visible").click()
    expect(page.locator("#panel-title")).to_contain_text("(coarse level)")
    expect(page.locator("#panel tbody tr")).to_have_count(30)

    name, path = saved(page, "text=Save FASTA")
    assert name == "example_coarse_cluster_2.fasta"
    assert {one.description: str(one.seq) for one in SeqIO.parse(path, "fasta")} == {
        f"{data.ids[item]} {data.descriptions[item]}": data.residues[item] for item in range(30, 60)
    }
    name, path = saved(page, "text=Save table")
    members = pd.read_csv(path, sep="\t", index_col="id")
    assert (name, set(members.coarse)) == ("example_coarse_cluster_2.tsv", {2})
    assert members.loc["p55", ["gene", "species"]].tolist() == ["H2AZ2", "Gallus gallus"]
    page.click("text=Copy names")
    assert sorted(pasted(page).split()) == list(data.ids[30:60])


def test_an_item_opens_by_mouse_touch_and_keyboard(show, histones, files):
    page = show(files["report.html"])
    title, tree = page.locator("#panel-title"), page.locator("#tree")
    for wanted in ("gallus", "h2az2"):
        page.fill("#search", wanted)
        expect(page.locator("#matches")).to_have_text("p55 Histone H2A (H2AZ2, Gallus gallus)")
    tree.scroll_into_view_if_needed()
    name = tree.get_by_text("p55", exact=True).bounding_box()
    place = (name["x"] + 5, name["y"] + name["height"] / 2)
    for opening in (page.mouse.click, page.touchscreen.tap, lambda *_: tree.press("Enter")):
        opening(*place)
        expect(title).to_be_visible()
        expect(title).to_have_text("p55")
        page.keyboard.press("Escape")
        expect(title).to_be_hidden()

    tree.press("Enter")
    groups, neighbours = page.locator("#panel tbody").all()
    expect(groups.locator("tr").nth(1)).to_have_text("mediumCluster 3: Histone H2A (10)0.90")
    nearest = np.argsort(squareform(histones.dissimilarity.values)[55])[1:6]
    expect(neighbours.locator("button")).to_have_text([f"p{item}" for item in nearest])
    page.keyboard.press("Escape")
    order = histones.answer.tree.leaf_order.tolist()
    for key in ("ArrowUp", "Enter"):
        tree.press(key)
    expect(title).to_have_text(f"p{order[order.index(55) - 1]}")


def test_the_slider_cuts_as_scipy_does_and_marks_the_stable_ranges(show, histones, files):
    page, tree = show(files["report.html"]), histones.answer.tree

    def agrees(clusters):
        name, path = saved(page, "#cut-save")
        cut = pd.read_csv(path, sep="\t", index_col="id").iloc[:, 0]
        assert name == f"example_cut_{len(set(clusters))}.tsv"
        return adjusted_rand_score(clusters, cut[list(tree.ids)]) == 1

    page.locator("#cut").fill("2.5")
    assert agrees(fcluster(tree.linkage_matrix, 2.5, "distance"))
    widest = max(page.locator("#stable button").all(), key=lambda bar: bar.bounding_box()["width"])
    widest.click()
    assert agrees([1] * 30 + [2] * 20 + [3] * 10 + [4])
    page.fill("#cut-k", "9")
    assert agrees(fcluster(tree.linkage_matrix, 9, "maxclust"))
    page.locator("#cut-groups button").first.click()
    expect(page.locator("#panel-title")).to_contain_text("(cut into 9 groups)")


def test_figures_and_zoomed_views_save_as_svg_and_pdf(show, files):
    page = show(files["report.html"])
    for view in ("tree", "distances", "map"):
        name, path = saved(page, f"section:has(#{view}) >> text=Save SVG")
        assert name == f"example_{view}_medium.svg"
        assert {"Cluster 2: Histone H2B (20)", "medium level", "average"} <= set(texts(path))
    assert "Elbow" in texts(saved(page, "figure >> text=Save SVG")[1])

    page.fill("#search", "p10")
    page.evaluate("() => { window.print = () => {}; }")
    page.click("section:has(#tree) >> text=Save PDF")
    with pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True)) as paper:
        [text] = [sheet.get_textpage().get_text_bounded() for sheet in paper]
    assert all(words in text for words in ("p10", "Cluster 1: Histone H1 (30)", "hclust average"))
    assert "Zoom in" not in text
    expect(page.locator("#paper")).to_have_count(0)


def test_the_heatmap_names_every_row_and_column(show, analyse):
    random = np.random.default_rng(0)
    ids = tuple(
        f"=a_long_name_of_a_sample_in_run_{row:03}_of_the_whole_study" for row in range(150)
    )
    genes = tuple(f"gene{column}" for column in range(300))
    values = random.normal(size=(150, 300))
    analysis = analyse(Features(ids, genes, values), values, [1] * 150)
    page = show(analysis_files(analysis)["report.html"])
    expect(page.locator("#heatmap-note")).to_contain_text("One column in")
    page.hover("#heatmap")
    cell, item, *_ = page.inner_text("#tip").splitlines()
    column = values[:, genes.index(cell.partition(":")[0])]
    score = (column[ids.index(item)] - column.mean()) / column.std()
    assert float(cell.split()[2]) == pytest.approx(np.clip(score, -2.5, 2.5), abs=0.07)

    for _ in range(4):
        page.click("#heatmap-in")
    expect(page.locator("#heatmap-note")).to_be_empty()
    written = texts(saved(page, "section:has(#heatmap) >> text=Save SVG")[1])
    assert len({text for text in written if text.startswith("=a_long")}) == 24
    assert len(set(written) & set(genes)) == 24
    assert saved(page, "#cut-save")[1].read_text().splitlines()[1].startswith("'=a_long")


def test_the_methods_paragraph_and_the_links(show, histones):
    files = analysis_files(replace(histones, settings={"seed": 7, "linkage": ["average"]}))
    page = show(files["report.html"])
    links = page.locator("#files a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert {link.split("/")[1] for link in links} | {"report.html"} == {
        name.split("/")[0] for name in files
    }
    page.click("#copy-methods")
    paragraph = pasted(page)
    assert f"61 proteins were clustered with dendrolab {version('dendrolab')}" in paragraph
    assert paragraph.endswith("--seed 7 --linkage average.")
