"""How right the groups of tables are, and how that and the time compare with ConsensusClusterPlus.

The peer runs as its vignette has it: median-centred genes, Pearson distance, average linkage, 80%
of the items, and the 1,000 repeats that it advises. Intensities are logged first. It does not
choose k, so it is given the k with the fewest ambiguous pairs (PAC), and the best k by the labels.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.harness import public_data, run
from dendrolab import find_groups
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.distance.contents import recognise
from dendrolab.grouping.structure import table_shows_groups
from dendrolab.validate.agreement import adjusted_rand

# No rule was chosen on these studies, or on the clouds of this seed.
HELD_OUT, HELD_OUT_SEED = ("bittner", "dyrskjot", "khan", "nutt", "shipp", "yeoh"), 16180
# The peer takes minutes on the largest tables, so it is run on those of up to so many samples.
MOST_FOR_PEER = 110
PEER = """
suppressMessages(library(ConsensusClusterPlus))
x <- as.matrix(read.delim(commandArgs(TRUE)[1], row.names = 1))
took <- system.time({
  if (min(x) >= 0) x <- log2(x + min(x[x > 0]))
  x <- sweep(x, 1, apply(x, 1, median))
  found <- ConsensusClusterPlus(x, maxK = 10, reps = 1000, pItem = 0.8,
    clusterAlg = "hc", distance = "pearson", seed = 1, plot = "pdf", title = "plots")[-1]
})
writeLines(as.character(took[["elapsed"]]))
for (one in found) {
  pairs <- one$consensusMatrix[lower.tri(one$consensusMatrix)]
  writeLines(paste(c(mean(pairs > 0.1 & pairs < 0.9), one$consensusClass), collapse = " "))
}
"""


def scores_of(groups, score):
    column = groups.levels.filter(like=f"{score}.").iloc[:, 0]
    return column[groups.levels["headline"]].iloc[0], column.max()


def peer(path, labels):
    """Its adjusted Rand index by PAC and at its best k, and its seconds."""
    truth = pd.read_csv(labels, sep="\t", index_col=0).iloc[:, 0]
    truth = truth[pd.read_csv(path, sep="\t", index_col=0, nrows=0).columns]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peer.R").write_text(PEER)
        took, *lines = run("Rscript", "peer.R", path, cwd=folder).splitlines()
    rows = np.loadtxt(lines)
    scores = [adjusted_rand(truth, row[1:]) for row in rows]
    return scores[rows[:, 0].argmin()], max(scores), float(took)


def tumours():
    for path in sorted(public_data("expression/cancer").glob("*.tsv.gz")):
        yield path, path.with_name(path.name.replace(".tsv.gz", ".labels.tsv"))


def tumour_rows():
    halves = {False: [], True: []}
    for path, labels in tumours():
        scores = scores_of(find_groups(path, labels=labels, cluster="columns"), "ari")
        halves[path.name.startswith(HELD_OUT)].append(scores)
    for title, rows in (
        ("rules chosen on", halves[False]),
        ("held out", halves[True]),
        ("all", halves[False] + halves[True]),
    ):
        headline, best = np.mean(rows, axis=0)
        yield {
            "Tumour sets": f"{title} ({len(rows)})",
            "Headline ARI": headline,
            "Best level": best,
        }


def peer_rows():
    rows = []
    for path, labels in tumours():
        if len(pd.read_csv(labels, sep="\t")) <= MOST_FOR_PEER:
            start = time.perf_counter()
            groups = find_groups(path, labels=labels, cluster="columns", threads=1)
            took = time.perf_counter() - start
            rows.append((*scores_of(groups, "ari"), took, *peer(path, labels)))
    for title, means in zip(
        ("dendrolab", "ConsensusClusterPlus"), np.mean(rows, axis=0).reshape(2, 3), strict=True
    ):
        yield {
            f"On {len(rows)} sets": title,
            **dict(zip(("Chosen k", "Best k or level", "Seconds"), means, strict=True)),
        }


def other_rows():
    for name, table, labels in (
        (
            "Golub's 38 samples",
            "expression/golub/expression.tsv.gz",
            "expression/golub/samples.tsv",
        ),
        (
            "GlobalPatterns",
            "abundance/globalpatterns.tsv.gz",
            "abundance/globalpatterns.labels.tsv",
        ),
    ):
        yield name, find_groups(public_data(table), labels=public_data(labels), cluster="columns")
    for name, (values, truth) in {
        "iris": datasets.load_iris(return_X_y=True),
        "wine, unscaled": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "7 Gaussians": datasets.make_blobs(700, 10, centers=7, cluster_std=3, random_state=0),
    }.items():
        yield name, find_groups(values, labels=list(truth))


def cloud_rows():
    """How often simulated tables are said to have groups; only the last kind has any."""
    random = np.random.default_rng(HELD_OUT_SEED)

    def correlated(size):
        factors = random.normal(size=(size[0], 3)) @ random.normal(size=(3, size[1]))
        return factors + random.normal(size=size)

    def two_groups(size):
        apart = (6 + size[1] ** 0.25) / np.sqrt(size[1]) * random.choice([-1, 1], size[1])
        return random.normal(size=size) + np.outer(np.arange(size[0]) % 2, apart)

    shapes = {
        "Narrow": [(12, 2), (30, 5), (100, 3), (100, 30), (500, 10)],
        "Wide": [(12, 500), (24, 2000), (40, 1000), (60, 100), (100, 300)],
    }
    for draw in (
        random.normal,
        random.uniform,
        random.exponential,
        random.lognormal,
        correlated,
        two_groups,
    ):
        yield {"Of 100 tables": draw.__name__} | {
            title: sum(has_groups(draw(size=size)) for size in sizes * 20)
            for title, sizes in shapes.items()
        }


def has_groups(values):
    """The sweep's own test, without the sweep."""
    table = Features(numbered_ids(len(values)), numbered_ids(values.shape[1]), values)
    return table_shows_groups(table, recognise(table).spaces, seed=0)


def measure():
    yield from tumour_rows()
    for name, groups in other_rows():
        yield {
            "Table": name,
            **dict(zip(("Headline F", "Best level"), scores_of(groups, "f"), strict=True)),
        }
    yield from cloud_rows()
    yield from peer_rows()
