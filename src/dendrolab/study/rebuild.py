"""The study's procedure, step for step. Its three quirks exist only here:

- a pair with no hit is at distance 0, as if identical;
- the curves treat the rows of the matrix as features, so describe other trees than those drawn;
- items stay in file order, which decides ties.
"""

from dataclasses import dataclass

import numpy as np

from dendrolab.cluster.agglomerative import agnes, hclust
from dendrolab.cluster.divisive import diana
from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.arrays import Floats
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.hits import Hits
from dendrolab.core.partition import Partition
from dendrolab.core.results import Curves, Method
from dendrolab.core.tree import Tree
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.io.matrix import square_rows
from dendrolab.study.published import HitRow
from dendrolab.validate.fit import fit_methods

METRIC = "study"
WARD = Method(METRIC, "hclust", "ward.D2")
MAX_K = 6
GAP_REFERENCES = 100
EXCERPT_SIZE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Rebuilt:
    """`matrix` is square with a diagonal of 1, as published. `curves` are by linkage."""

    ids: tuple[str, ...]
    hit_excerpt: list[HitRow]
    matrix: Floats
    pairs_without_hit: int
    trees: dict[Method, Tree]
    curves: dict[str, Curves]

    @property
    def k(self) -> int:
        """The silhouette's choice with Ward's linkage, on which the study relied."""
        return self.curves[WARD.linkage].k_silhouette

    def groups(self, method: Method = WARD) -> Partition:
        """A tree's cut at the study's k."""
        return Partition(self.ids, self.trees[method].cut(self.k))


def rebuild(hits: Hits, *, seed: int = 0, threads: int | None = None) -> Rebuilt:
    """The matrix, the nine trees and the curves that the study made of a hit table."""
    scores = hits.scores("upp")
    no_hit = scores.values == 0
    d = Dissimilarity(hits.ids, np.where(no_hit, 0, score_dissimilarity(scores, METRIC).values))
    trees = {
        Method(METRIC, build.__name__, linkage): build(d, linkage)
        for build in (hclust, agnes)
        for linkage in DEFAULT_LINKAGES
    }
    trees[Method(METRIC, "diana")] = diana(d)

    rows = Features(d.ids, d.ids, np.array(list(square_rows(d.values, np.ones(len(d))))))
    fits = fit_methods(
        feature_dissimilarity(rows, "euclidean"),
        [Method("euclidean", "hclust", linkage) for linkage in DEFAULT_LINKAGES],
        features=rows,
        max_k=MAX_K,
        references=GAP_REFERENCES,
        seed=seed,
        threads=threads,
    )
    curves = {fit.method.linkage: fit.curves for fit in fits}
    return Rebuilt(d.ids, _first_hits(hits), rows.values, int(no_hit.sum()), trees, curves)


def _first_hits(hits: Hits) -> list[HitRow]:
    return [
        (hits.ids[hits.queries[row]], hits.ids[hits.subjects[row]], float(hits.values[row]))
        for row in np.flatnonzero(hits.queries != hits.subjects)[:EXCERPT_SIZE]
    ]
