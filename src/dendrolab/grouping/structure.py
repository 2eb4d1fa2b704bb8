"""Whether data shows any groups at all."""

import numpy as np

from dendrolab.cluster.agglomerative import hclust
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import take_pairs
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.distance.pairwise import euclidean
from dendrolab.validate.embedding import principal_coordinates, sample_items

FEWEST_ITEMS = 4
_MOST_ITEMS = 300
_DIMENSIONS = 10
_REFERENCES = 20
# On a handful of items the usual bar would miss groups that are plain to the eye.
_HANDFUL, _ERRORS_FOR_HANDFUL, _USUAL_ERRORS = 20, 2.5, 3.5
# Any skew tightens many small clusters, so log spread must also fall by this times log(k)^2.
_LEAST_EFFECT = 0.02


def shows_groups(data: Dissimilarity | Floats, items: Ints, *, seed: int) -> bool:
    """Whether `items`, of a dissimilarity or of points, cluster more tightly than one cloud.

    They are compared, in principal coordinates, with Gaussian and with uniform clouds that have
    exactly the same spread along each axis, and must beat both at some number of clusters.
    """
    if len(items) < FEWEST_ITEMS:
        return False
    chosen = items[sample_items(len(items), _MOST_ITEMS, seed)]
    sample = as_dissimilarity(
        take_pairs(data.values, chosen)
        if isinstance(data, Dissimilarity)
        else euclidean(data[chosen])
    )
    if not np.ptp(sample.values):
        return False
    points = principal_coordinates(sample, min(_DIMENSIONS, len(sample) - 1), seed=seed)
    points = points[:, points.any(axis=0)]
    ks = np.unique(np.geomspace(2, max(2, len(points) // 3), 12).astype(np.int64))
    observed, spreads = _log_spread(points, ks), np.linalg.norm(points, axis=0)
    random = np.random.default_rng(seed)
    errors = _ERRORS_FOR_HANDFUL if len(points) < _HANDFUL else _USUAL_ERRORS
    beats = np.ones(len(ks), dtype=np.bool_)
    for draw in (random.standard_normal, random.random):
        clouds = draw((_REFERENCES, *points.shape))
        axes = np.linalg.qr(clouds - clouds.mean(axis=1, keepdims=True))[0]
        expected = np.array([_log_spread(cloud * spreads, ks) for cloud in axes])
        noise = errors * expected.std(axis=0, ddof=1)
        needed = np.maximum(noise, _LEAST_EFFECT * np.log(ks) ** 2)
        beats &= expected.mean(axis=0) - observed > needed
    return bool(beats.any())


def _log_spread(points: Floats, ks: Ints) -> Floats:
    """The log of the sum of squares within Ward's clusters, for each k."""
    within = np.cumsum(hclust(euclidean(points), "ward.D2").heights ** 2)
    return np.asarray(np.log(within[len(points) - 1 - ks] + 1e-12 * within[-1]))
