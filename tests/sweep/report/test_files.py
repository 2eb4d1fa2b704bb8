import subprocess
import sys
from dataclasses import replace
from io import BytesIO, StringIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo, SeqIO
from matplotlib.image import imread
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from dendrolab import Partition, Sequences, hclust
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import Method
from dendrolab.report.strips import cluster_strip
from dendrolab.sweep.report.exports import MOST_FASTA_FILES
from dendrolab.sweep.report.files import analysis_files, files_of_method, fit_files
from dendrolab.sweep.report.heatmap import clustered_heatmap, heatmap_of
from dendrolab.sweep.report.vocabulary import Vocabulary, gene_in, plain_description, species_in
from support import program


def table(files, name):
    return pd.read_csv(BytesIO(files[name]), sep="\t")


def records(files, name):
    return list(SeqIO.parse(StringIO(files[f"fasta/{name}.fasta"].decode()), "fasta"))


def test_the_summary_has_a_row_per_method(histones, files):
    summary = table(files, "summary.tsv")
    assert " ".join(summary.columns[:11]) == (
        "metric algorithm linkage coefficient cophenetic k_elbow k_silhouette k_gap silhouette "
        "k cut_is_tied"
    )
    [(column, label_of)] = histones.dataset.labels.items()
    square = squareform(histones.dissimilarity.values)
    for fit, (_, row) in zip(histones.fits, summary.iterrows(), strict=True):
        clusters = fit.partition.clusters
        width = silhouette_score(square, clusters, metric="precomputed")
        assert row.silhouette == pytest.approx(width)
        rand = adjusted_rand_score(list(label_of.values()), clusters)
        assert row[f"ari.{column}"] == pytest.approx(rand)
    assert summary.coefficient.isna().tolist() == [False, True]


def test_every_item_has_a_row_and_the_unassigned_are_in_cluster_0(histones, files):
    items = table(files, "clusters.tsv")
    assert " ".join(items.columns) == "id cluster coarse medium fine support length description tip"
    short = items.set_index("id").loc["p2"]
    assert (short.length, short.description) == (20, "Histone H1 OS=Homo sapiens OX=9606")
    expected = zip(histones.dataset.data.ids, [1] * 30 + [2] * 20 + [3] * 10 + [0], strict=True)
    assert list(zip(items.id, items.cluster, strict=True)) == sorted(expected)
    assert items.coarse.max() == 2


def test_clusters_are_summed_up(histones, files):
    clusters = table(files, "cluster_summary.tsv").query("headline")
    square = squareform(histones.dissimilarity.values)
    assert clusters["size"].tolist() == [30, 20, 10]
    assert clusters.representative.tolist() == ["p0", "p30", "p50"]
    assert clusters.diameter.iloc[1] == pytest.approx(square[30:50, 30:50].max())
    assert clusters.words.iloc[1] == "Histone 100%, H2B 100%"


def test_flags_name_the_odd_items(files, markup):
    flags = table(files, "flags.tsv")
    assert list(zip(flags.flag, flags.id, strict=True)) == [
        ("unrelated", markup),
        ("fragments", "p2"),
        ("fragments", "p3"),
        ("duplicates", "p1"),
        ("labels", "p4"),
    ]


def test_only_the_recommended_tree_carries_support(histones, files):
    assert [name for name in files if name.startswith("trees/")] == [
        "trees/euclidean_hclust_average.nwk"
    ]
    tree = Phylo.read(StringIO(files["recommended.nwk"].decode()), "newick")
    assert tree.root.confidence == 0.87
    assert {leaf.name for leaf in tree.get_terminals()} == set(histones.dataset.data.ids)


@pytest.mark.parametrize(
    ("odd", "name", "column"),
    [
        (["sp|P69905|HBA_HUMAN", "WP_01.1", "a=b#é"], "recommended.nwk", "id"),
        (["sample 1", "sample_1", "chr1:5-9(+)", "5'UTR"], "recommended_plain.nwk", "tip"),
    ],
)
def test_ape_and_biopython_read_the_names_of_the_table(analyse, tmp_path, odd, name, column):
    ids = (*odd, "x_1", "x_2")
    points = np.arange(len(ids))[:, None] ** 2.0
    files = analysis_files(analyse(Features(ids, ("v",), points), points, [1] * len(ids)))
    (tmp_path / name).write_bytes(files[name])
    code = f"writeLines(ape::read.tree('{name}')$tip.label)"
    read = subprocess.check_output([program("Rscript"), "-e", code], cwd=tmp_path, text=True)
    items = table(files, "clusters.tsv")
    assert sorted(read.splitlines()) == sorted(items[column])
    for tree, names in (("recommended.nwk", items.id), (name, items[column])):
        leaves = Phylo.read(StringIO(files[tree].decode()), "newick").get_terminals()
        assert sorted(leaf.name for leaf in leaves) == sorted(names)


def test_a_groups_identity_and_coverage_are_those_that_were_planted(analyse):
    random = np.random.default_rng(0)
    first, second = ("".join(random.choice(list("ACDEFGHIKL"), 100)) for _ in range(2))
    changed = first[:40] + "WC"[first[40] == "W"] + first[41:60] + "W" + first[61:]
    residues = (first, changed, changed, second, second[:60], "MKV")
    points = np.array([[0], [1], [1], [9], [10], [30]])
    analysis = analyse(Sequences(numbered_ids(6), residues), points, [1, 1, 1, 2, 2, 3])
    clusters = table(analysis_files(analysis), "cluster_summary.tsv").query("headline")
    np.testing.assert_equal(clusters.identity.tolist(), [98, 100, np.nan])
    np.testing.assert_equal(clusters.coverage.tolist(), [100, 60, np.nan])


def test_groups_of_one_name_are_told_apart(analyse):
    described = {
        1: ["Tyrosine kinase", "Tyrosine kinase", "Receptor kinase", "Kinase"] * 2,
        2: ["Kinase OS=Mus musculus GN=Cdk1 PE=1"] * 3,
        3: ["Kinase"] * 2,
        4: ["Kinase"] * 2,
    }
    clusters = [number for number, texts in described.items() for _ in texts]
    descriptions = [text for texts in described.values() for text in texts]
    sequences = Sequences(numbered_ids(15), ("ACD",) * 15, descriptions=descriptions)
    files = analysis_files(analyse(sequences, np.array(clusters)[:, None], clusters))
    assert table(files, "cluster_summary.tsv").query("headline").name.tolist() == [
        "kinase Tyrosine/Receptor",
        "Kinase Cdk1",
        "Kinase like 12",
        "Kinase like 14",
    ]


@pytest.mark.parametrize(
    ("header", "gene", "species"),
    [
        ("Actin OS=Yeast (strain S288c) OX=559292 GN=ACT1 PE=1", "ACT1", "Yeast (strain S288c)"),
        ("Actin n=3 Tax=Mus musculus TaxID=10090", "", "Mus musculus"),
        ("[NiFe] hydrogenase [Escherichia coli]", "", "Escherichia coli"),
        ("[gene=dnaA] [protein=initiator] [gbkey=CDS]", "dnaA", ""),
    ],
)
def test_genes_and_species_are_read_from_headers(header, gene, species):
    assert (gene_in(header), species_in(header)) == (gene, species)


def test_each_methods_files_can_be_picked_out(histones, files):
    for fit in histones.fits:
        assert files_of_method(files, fit.method) == fit_files(fit, histones.dataset.labels)
    assert list(files_of_method(files, histones.fits[1].method)) == ["silhouette.svg"]


def test_figures_are_valid_and_paths_are_plain(files):
    for name, content in files.items():
        assert name.count("/") <= 1
        assert name.translate(str.maketrans("", "", "/._")).isalnum()
        if name.endswith(".svg"):
            assert ElementTree.fromstring(content).find("{*}rect").get("fill") == "#fff"


def test_fasta_and_itol_exports(histones, files, markup):
    written = [str(record.seq) for record in records(files, "cluster_2")]
    assert tuple(written) == histones.dataset.data.residues[30:50]
    assert [record.id for record in records(files, "unassigned")] == [markup]
    assert records(files, "representatives")[2].description.endswith("OX=9606 cluster=3")
    head, rows = files["itol/medium.txt"].decode().split("\nDATA\n")
    assert head.startswith("DATASET_COLORSTRIP\nSEPARATOR TAB\n")
    assert rows.splitlines()[30] == "p30\t#e69f00\t2"


def test_many_tiny_clusters_share_one_fasta_file(analyse):
    count = 2 * MOST_FASTA_FILES + 100
    sequences = Sequences(numbered_ids(count), ("ACD",) * count)
    points = np.random.default_rng(0).normal(size=(count, 2))
    analysis = analyse(sequences, points, 1 + np.arange(count) // 2, covered=slice(50))
    files = analysis_files(analysis)
    assert sum(name.startswith("fasta/") for name in files) == MOST_FASTA_FILES + 2
    assert len(records(files, "smaller_clusters")) == 100
    diameters = table(files, "cluster_summary.tsv").query("headline").diameter
    assert diameters[:1].tolist() == pytest.approx(pdist(points[:2]))
    assert diameters.isna().sum() == count // 2 - 25
    assert b"50 representatives of the 500 proteins" in files["report.html"]


def test_a_requested_cut_is_the_headline(histones):
    answer = replace(
        histones.answer, headline=histones.answer.levels["coarse"], headline_level="requested"
    )
    files = analysis_files(replace(histones, answer=answer))
    assert table(files, "levels.tsv").query("headline").k.tolist() == [2]
    assert b"As asked, these 61 proteins were cut into 2 groups" in files["report.html"]


def test_the_heatmap_orders_both_axes_into_blocks(analyse, markup):
    random = np.random.default_rng(0)
    clusters, kinds = random.permutation([1, 2] * 15), random.permutation([-1, 1] * 400)
    values = np.outer(clusters, kinds) * 9 + random.normal(size=(30, 800))
    values[:, 0] = 1
    ids = (markup, *numbered_ids(29))
    features = Features(ids, numbered_ids(800), values)
    analysis = analyse(features, values, clusters, labels={markup: {markup: markup}})
    image = imread(BytesIO(analysis_files(analysis)["plots/heatmap.png"]))
    height, width, _ = image.shape
    rows, columns = (np.array(at) for at in ([0.3, 0.35, 0.6, 0.65], [0.3, 0.4, 0.7, 0.8]))
    pixels = image[np.ix_((rows * height).astype(int), (columns * width).astype(int))]
    red = pixels[..., 0] > pixels[..., 2]
    assert np.array_equal(red == red[0, 0], np.kron(np.eye(2), np.ones((2, 2))))


@pytest.mark.parametrize(("metric", "width"), [("pearson", 3), ("euclidean", 1)])
def test_the_heatmap_takes_narrow_tables_with_flat_rows(metric, width):
    values = np.vstack([np.zeros(width), np.random.default_rng(0).normal(size=(3, width))])
    features = Features(numbered_ids(4), numbered_ids(width), values)
    tree = hclust(pdist(values), "average")
    strips = [cluster_strip(Partition(tree.ids, tree.cut(2)))]
    shown = heatmap_of(features, Method(metric, "hclust", "average"))
    image = clustered_heatmap(shown, tree, strips, title="")
    assert imread(BytesIO(image)).shape[1] == 1200


@pytest.mark.parametrize(
    ("header", "plain"),
    [
        ("Histone H1 OS=Mus musculus OX=10090", "Histone H1"),
        ("OS=Mus musculus", ""),
        ("[NiFe] hydrogenase [Escherichia coli]", "[NiFe] hydrogenase"),
        ("Cytochrome c taxID:39946", "Cytochrome c"),
    ],
)
def test_database_fields_are_no_part_of_a_description(header, plain):
    assert plain_description(header) == plain


def test_a_cluster_is_named_by_the_words_that_most_members_share():
    descriptions = ["Late histone H2B.1", "Histone H2B, sperm", "Putative Histone H2B", "Toxin"]
    name, words = Vocabulary("abcd", descriptions).describe(range(4))
    assert (name, words) == ("Histone H2B", "Histone 75%, H2B 75%")


def test_labels_name_the_clusters_that_have_no_descriptions(histones):
    sequences = replace(histones.dataset.data, descriptions=())
    files = analysis_files(replace(histones, dataset=replace(histones.dataset, data=sequences)))
    assert b"3 groups: Histone H1, Histone H2B and Histone H2A." in files["report.html"]


def test_identifiers_stand_in_for_missing_descriptions():
    ids = ["sp|HBA_HUMAN", "sp|HBA_MOUSE", "sp|MYG_HUMAN", "sp|MYG_PHYCA"]
    assert Vocabulary(ids, [""] * 4).describe([0, 1]) == ("HBA", "HBA 100%")


def test_line_figures_need_no_matplotlib():
    code = "import sys, dendrolab.sweep.report.files; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_name_does_not_hide_a_large_minority():
    descriptions = ["Histone H2B"] * 4 + ["Late histone H2B"] * 3 + ["Histone H2A"] * 3
    assert Vocabulary("abcdefghij", descriptions).describe(range(10))[0] == "Histone H2B/H2A"


def test_labels_that_have_nothing_to_do_with_the_groups_flag_no_item(histones):
    batches = {name: f"batch {number % 2}" for number, name in enumerate(histones.dataset.data.ids)}
    files = analysis_files(
        replace(histones, dataset=replace(histones.dataset, labels={"batch": batches}))
    )
    assert "labels" not in set(table(files, "flags.tsv").flag)
