"""Tables as people have them, with no flags: the sweep must find the preparation and the k."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from dendrolab import find_groups
from dendrolab.cluster.kmeans import kmeans
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.distance.contents import recognise
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.errors import InputError
from dendrolab.grouping.structure import shows_groups
from dendrolab.validate.agreement import rand_table
from support import public_data

random = np.random.default_rng


def table(values):
    values = np.asarray(values, dtype=float)
    return Features(numbered_ids(len(values)), numbered_ids(values.shape[1]), values)


def rna_seq(conditions, replicates, seed=0):
    draw, truth = random(seed), np.repeat(np.arange(conditions), replicates)
    changed = draw.normal(size=(conditions, 1500)) * (draw.random((conditions, 1500)) < 0.1)
    depths = np.geomspace(0.3, 3, len(truth))[draw.permutation(len(truth)), np.newaxis]
    means = draw.lognormal(3, 2, 1500) * np.exp(changed[truth]) * depths
    return draw.poisson(draw.gamma(10, means / 10)), truth


def headline(groups, score):
    return groups.levels.query("headline").filter(like=f"{score}.").iloc[0, 0]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (rna_seq(2, 3)[0], "counts"),
        (random(0).dirichlet(np.ones(30), 20), "proportions"),
        (random(0).random((20, 30)) < 0.3, "presence"),
        (random(0).lognormal(5, 1.5, (20, 300)), "intensities"),
        (random(0).normal(8, 2, (20, 300)), "one scale"),
        (np.log2(1 + rna_seq(2, 3)[0]), "one scale"),
        (np.log1p(random(0).poisson(0.2, (40, 300))), "one scale"),
        (random(0).permuted(np.tile(np.linspace(2, 14, 300), (20, 1)), axis=1), "one scale"),
        (np.vstack((random(0).lognormal(5, 1.5, (4001, 60)), -np.ones((1, 60)))), "one scale"),
        (datasets.load_wine().data, "different units"),
        (datasets.load_iris().data, "one scale"),
        (random(0).normal(size=(60, 3)) + np.outer(np.arange(60) % 2, [80, 0, 0]), "one scale"),
    ],
)
def test_what_a_table_holds_is_recognised(values, words):
    assert words in recognise(table(values)).words


def test_the_distances_of_ecology_are_scipys():
    counts = random(0).poisson(1.0, (12, 9))
    for metric, values in (("braycurtis", counts), ("jaccard", counts > 0)):
        found = feature_dissimilarity(table(counts), metric).values
        assert found == pytest.approx(pdist(values, metric))
    logs = np.log2(counts + 0.5)
    expected = pdist(logs - logs.mean(axis=1, keepdims=True))
    assert feature_dissimilarity(table(counts + 0.5), "aitchison").values == pytest.approx(expected)
    assert feature_dissimilarity(table([[0, 0], [0, 0], [1, 0]]), "jaccard").values.tolist() == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize("seed", range(4))
def test_kmeans_from_given_centres_is_scikit_learns(seed):
    points = random(seed).normal(size=(80, 3))
    found = kmeans(points, [5], start=points[:5], seed=0, restarts=1, max_iterations=300)[0]
    assert (
        found.tolist() == KMeans(5, init=points[:5], n_init=1, tol=0).fit_predict(points).tolist()
    )


def test_the_rand_table_is_scikit_learns():
    rows = np.vstack((random(0).integers(4, size=(3, 30)), np.zeros(30, int), np.arange(30)))
    expected = [[adjusted_rand_score(first, second) for second in rows] for first in rows]
    assert rand_table(rows, rows) == pytest.approx(np.array(expected))


def test_spectral_clustering_follows_rings():
    points, truth = datasets.make_circles(300, factor=0.4, noise=0.03, random_state=0)
    groups = find_groups(points, labels=list(truth), algorithm="spectral", k=2)
    assert headline(groups, "ari") == 1


@pytest.mark.parametrize("design", [(2, 3), (3, 4), (4, 10)])
def test_counts_group_by_condition_and_not_by_depth(design):
    counts, truth = rna_seq(*design)
    assert headline(find_groups(counts, labels=list(truth)), "ari") == 1


def test_shapes_are_found_under_an_offset_per_sample():
    draw, truth = random(0), np.arange(60) % 3
    values = (
        draw.normal(size=(3, 20))[truth]
        + draw.normal(0, 0.4, (60, 20))
        + draw.normal(0, 5, (60, 1))
    )
    groups = find_groups(values, labels=list(truth))
    assert headline(groups, "ari") == 1
    assert groups.summary.sort_values("selection_score").iloc[-1]["metric"] == "pearson"


def test_unscaled_wine_and_a_flag_that_overrides():
    values, truth = datasets.load_wine(return_X_y=True)
    groups = find_groups(values, labels=list(truth))
    assert headline(groups, "f") > 0.9
    assert "different units" in " ".join(groups.notes)
    for options in ({"preparation": "none"}, {"metric": "euclidean"}):
        told = find_groups(values, **options)
        assert set(told.summary["preparation"]) == {"none"}
    assert "in different units, and was prepared only as" in " ".join(told.notes)
    with pytest.raises(InputError, match="unknown preparation 'cube'"):
        find_groups(values, preparation="log-cube")


@pytest.mark.parametrize(
    ("name", "score", "target"),
    [("expression/cancer/golub-1999-v1", "ari", 0.75), ("abundance/globalpatterns", "f", 0.9)],
)
def test_published_tables(name, score, target):
    path, labels = public_data(f"{name}.tsv.gz"), public_data(f"{name}.labels.tsv")
    assert headline(find_groups(path, labels=labels, cluster="columns"), score) >= target


def test_clouds_seldom_show_groups_however_wide_or_correlated():
    draw = random(3)

    def correlated(size):
        return draw.normal(size=(size[0], 2)) @ draw.normal(size=(2, size[1])) + draw.normal(
            size=size
        )

    def whole_numbers(size):
        return draw.integers(1, 4, size).astype(float)

    kinds = (draw.normal, draw.uniform, draw.exponential, draw.lognormal, correlated, whole_numbers)
    clouds = [kind(size=shape) for kind in kinds for shape in [(30, 2), (80, 8), (30, 600)] * 3]
    assert sum(shows_groups(cloud, by_shape=cloud.shape[1] > 5, seed=0) for cloud in clouds) <= 2


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_extreme_values_get_a_clear_line(scale):
    with pytest.raises(InputError, match="rescale the table"):
        find_groups(random(0).normal(size=(10, 3)) * scale)


def test_several_k_are_all_cut_and_the_best_leads():
    points = random(0).normal(size=(45, 3)) + 12 * np.eye(3)[np.arange(45) % 3]
    groups = find_groups(points, k=[2, 3, 5])
    assert groups.clusters[["k2", "k3", "k5", "cluster"]].nunique().tolist() == [2, 3, 5, 3]


def test_the_page_and_a_file_say_what_sets_groups_apart(tmp_path):
    values = pd.DataFrame(random(0).normal(size=(30, 12)), columns=[f"<g{n}>" for n in range(12)])
    values.iloc[:20, 3] += 14
    page = find_groups(values).save(tmp_path).read_text()
    best = pd.read_csv(tmp_path / "top_features.tsv", sep="\t").groupby("cluster").first()
    assert best["feature"].tolist() == ["<g3>"] * 2
    assert (best["effect"] > 0).tolist() == [True, False]
    assert best.loc[1, "mean_inside"] == pytest.approx(values.iloc[:20, 3].mean(), rel=1e-4)
    assert "<td>&lt;g3&gt;" in page
    assert "methods that voted" in page
