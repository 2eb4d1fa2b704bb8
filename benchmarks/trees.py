"""Trees, the gap statistic and feature distances, against R, fastcluster and SciPy.

Every tool runs on one thread and is timed inside its own process, from values in memory to the
finished result, after our kernels are compiled. Trees are built from the Euclidean distances
between 4,000 seeded points in 10 dimensions that form 20 overlapping groups. Times are the best of
three, except that R's `agnes` (one linkage), `diana` and `clusGap` run once. The gap is Ward's on
1,000 of those points, for k up to 10 with 50 references on both sides; our time includes the tree
and the other curves. Distances are between the rows of a 4,000 x 100 table.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import fastcluster
import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from benchmarks.harness import comparison, run, seconds
from dendrolab import agnes, diana, hclust
from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import Method
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.validate.fit import fit_methods

ITEMS, GAP_ITEMS, COLUMNS = 4000, 1000, 100
REPEATS = 3
SCIPY_METRICS = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "cosine": "cosine",
    "pearson": "correlation",
    "hamming": "hamming",
}


def our_seconds(job):
    job()
    return seconds(job, REPEATS)


def r_seconds(points, expression, repeats=1):
    """The best time of an R expression on the points `x` or their distances `d`."""
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder) / "points.txt", points)
        script = (
            'library(cluster); x <- as.matrix(read.table("points.txt")); d <- dist(x); '
            f'cat(min(replicate({repeats}, system.time({expression})[["elapsed"]])))'
        )
        return float(run("Rscript", "-e", script, cwd=folder))


def table(values):
    return Features(numbered_ids(len(values)), numbered_ids(values.shape[1]), values)


def trees(points):
    d = pdist(points)
    size = f"n = {len(points):,}"
    for linkage in DEFAULT_LINKAGES:
        job, ours = f"hclust {linkage}, {size}", our_seconds(partial(hclust, d, linkage))
        peer = r_seconds(points, f'hclust(d, "{linkage}")', REPEATS)
        yield comparison(job, "R hclust", peer, ours)
        for name, module in (("fastcluster", fastcluster), ("SciPy", hierarchy)):
            peer = seconds(partial(module.linkage, d, linkage.removesuffix(".D2")), REPEATS)
            yield comparison(job, name, peer, ours)
    peer, ours = r_seconds(points, "agnes(d)"), our_seconds(partial(agnes, d, "average"))
    yield comparison(f"agnes average, {size}", "R agnes", peer, ours)
    peer, ours = r_seconds(points, "diana(d)"), our_seconds(partial(diana, d))
    yield comparison(f"diana, {size}", "R diana", peer, ours)


def gap(points):
    features, ward = table(points), Method("euclidean", "hclust", "ward.D2")

    def fit():
        d = feature_dissimilarity(features, "euclidean", threads=1)
        fit_methods(d, [ward], features=features, max_k=10, references=50, threads=1)

    cut = 'function(x, k) list(cluster = cutree(hclust(dist(x), "ward.D2"), k))'
    peer = r_seconds(points, f"clusGap(x, {cut}, 10, B = 50)")
    yield comparison(f"gap statistic, {len(points):,} rows", "R clusGap", peer, our_seconds(fit))


def distances(values):
    for metric, name in SCIPY_METRICS.items():
        job = f"{metric} distances, {len(values):,} x {values.shape[1]}"
        ours = our_seconds(partial(feature_dissimilarity, table(values), metric, threads=1))
        yield comparison(job, "SciPy pdist", seconds(partial(pdist, values, name), REPEATS), ours)


def measure():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(ITEMS, 10)) + rng.normal(size=(20, 10))[rng.integers(0, 20, ITEMS)]
    yield from trees(points)
    yield from gap(points[:GAP_ITEMS])
    yield from distances(rng.normal(size=(ITEMS, COLUMNS)).round(1))
