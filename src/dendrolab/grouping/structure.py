"""Whether data shows any groups at all: a test against single clouds of the same correlations.

Tight clusters alone prove little, as a skewed cloud or one with outliers has them too. So either
they must remain once every feature is made normal, or a valley must part them: a stretch with
fewer items than there are on either side. The first finds groups that many features share, and the
second those that lie along one.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from dendrolab.cluster.agglomerative import hclust
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import take_pairs
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.results import Space
from dendrolab.distance.features import is_angular, metric_coordinates
from dendrolab.distance.pairwise import euclidean
from dendrolab.distance.preparation import apply_preparation
from dendrolab.grouping.clades import Clades
from dendrolab.validate.embedding import (
    in_own_span,
    principal_components,
    principal_coordinates,
    sample_items,
)

_SMALLEST_GROUP = 3
FEWEST_ITEMS = 2 * _SMALLEST_GROUP
_MOST_ITEMS, _MOST_IN_CLOUDS = 2000, 300
_DIMENSIONS = 10
# Normal scores weigh all features alike, so those that hardly vary are left out.
_FEATURE_SHARE, _FEWEST_FEATURES = 0.25, 50
_REFERENCES = 40
_KS = np.array([2, 3, 4, 6, 8, 11])
# In standard errors: how much tighter than normal clouds, with a valley, and than uniform ones.
_TIGHTER, _TIGHTER_WITH_VALLEY, _THAN_UNIFORM = 3.5, 2.7, 2.0
# In standard errors. A slight valley is three items on each side and none between; in a handful of
# items, two on each side will do.
_DEEP_VALLEY, _SLIGHT_VALLEY, _FAINT_VALLEY = 3.3, 2.2, 1.4
_HANDFUL = 20
_MOST_VALLEYS = 10
_LARGE_SHARE = 0.1


def table_shows_groups(features: Features, spaces: Sequence[Space], *, seed: int) -> bool:
    """Tests the first space. Rows keep their lengths, as on a sphere even one cloud bunches."""
    prepared = apply_preparation(features, spaces[0].preparation)
    if is_angular(spaces[0].metric):
        return shows_groups(
            prepared.values - prepared.values.mean(axis=1, keepdims=True), seed=seed
        )
    by_shape = any(is_angular(space.metric) for space in spaces)
    return shows_groups(
        metric_coordinates(prepared, spaces[0].metric), by_shape=by_shape, seed=seed
    )


def shows_groups(data: Dissimilarity | Floats, *, by_shape: bool = False, seed: int) -> bool:
    """Whether points, or the items of a dissimilarity, are more than one cloud.

    `by_shape` also tries the rows without their own level, as correlations see them.
    """
    if len(data) < FEWEST_ITEMS:
        return False
    chosen = sample_items(len(data), _MOST_ITEMS, seed)
    if isinstance(data, Dissimilarity):
        return _has_valley(as_dissimilarity(take_pairs(data.values, chosen)), seed)
    points, random = data[chosen], np.random.default_rng(seed)
    points = points[:, np.ptp(points, axis=0) > 0]
    if not points.size:
        return False
    scores = _normal_scores(points[sample_items(len(points), _MOST_IN_CLOUDS, seed)], random)
    views = [scores, scores - scores.mean(axis=1, keepdims=True)] if by_shape else [scores]
    if any(
        _tighter_than_clouds(principal_components(one, _DIMENSIONS), _KS, _TIGHTER, seed)
        for one in views
    ):
        return True
    # Whole numbers leave gaps between them that are no valleys.
    points += ~(points % 1).any(axis=0) * random.uniform(-0.5, 0.5, points.shape)
    return _has_valley(as_dissimilarity(euclidean(in_own_span(points))), seed)


def _normal_scores(values: Floats, random: np.random.Generator) -> Floats:
    """The most variable features' ranks as normal quantiles. Ties would clump, so are broken."""
    widest = np.argsort(-values.var(axis=0), kind="stable")
    values = values[:, widest[: max(_FEWEST_FEATURES, int(_FEATURE_SHARE * len(widest)))]]
    count = len(values)
    quantiles = np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in range(count)])
    order = np.lexsort((random.random(values.shape), values), axis=0)
    return np.asarray(quantiles[np.argsort(order, axis=0)])


def _has_valley(d: Dissimilarity, seed: int) -> bool:
    """A deep valley between two of Ward's clusters that lie far apart is enough.

    A slight one will do if the clusters are also tighter than those of a single cloud.
    """
    tree = hclust(d, "ward.D2")
    core = _without_outliers(Clades(tree, np.arange(len(d))))
    if not core:
        return False
    d, tree = d.take(core), tree.take(core)
    if not np.ptp(d.values):
        return False
    # Copies are not counted, or every value of a coarse scale would be a group.
    most = max(2, (int(np.count_nonzero(tree.heights)) + 1) // _SMALLEST_GROUP)
    clades = Clades(tree, np.arange(len(d)))
    points = principal_coordinates(d, min(_DIMENSIONS, len(d) - 1), seed=seed)
    points = points[:, points.any(axis=0)]
    splits = [clades.sides(-k) for k in range(1, min(most, _MOST_VALLEYS + 1))]
    depths = np.array([_valley(points, *sides) for sides in splits])
    is_far = np.array([_far_apart(points, *sides) for sides in splits])
    if (is_far & (depths > _DEEP_VALLEY)).any():
        return True
    # A few items in a tail easily lie apart by chance.
    is_large = np.array([min(map(len, sides)) for sides in splits]) >= _LARGE_SHARE * len(d)
    slight = _FAINT_VALLEY if len(d) < _HANDFUL else _SLIGHT_VALLEY
    valleys = np.flatnonzero(depths > np.where(is_far & is_large, slight, _DEEP_VALLEY))
    if not len(valleys):
        return False
    some = points[sample_items(len(points), _MOST_IN_CLOUDS, seed)]
    ks = np.geomspace(valleys[0] + 2, min(most, _MOST_IN_CLOUDS // _SMALLEST_GROUP), len(_KS))
    return _tighter_than_clouds(
        some, np.unique(ks.round().astype(np.int64)), _TIGHTER_WITH_VALLEY, seed
    )


def _without_outliers(clades: Clades) -> list[int]:
    """The leaves of the highest merge of two groups. Those above it would make them look tight."""
    merges = np.flatnonzero(clades.sizes.min(axis=1) >= _SMALLEST_GROUP)
    return sorted(np.concatenate(clades.sides(merges[-1])).tolist()) if len(merges) else []


def _valley(points: Floats, left: Ints, right: Ints) -> float:
    """By how many standard errors the items thin out along the line between two clusters."""
    start = points[left].mean(axis=0)
    line = points[right].mean(axis=0) - start
    along = ((points[np.append(left, right)] - start) * line).sum(axis=1)
    length = (line**2).sum()
    stops = length * np.array([[0], [0.4], [0.5], [0.6], [1]])
    # The root of a count has a standard error of a half, whatever the count.
    roots = np.sqrt((np.abs(along - stops) < length / 5).sum(axis=1) + 0.25)
    return float(np.sqrt(2) * (roots[[0, -1]].min() - roots[1:-1].min()))


def _far_apart(points: Floats, left: Ints, right: Ints) -> bool:
    """Whether the radii fall short of each other. In many dimensions a cloud has chance valleys."""
    radii = sum(np.sqrt(points[side].var(axis=0).sum()) for side in (left, right))
    return bool(np.linalg.norm(points[left].mean(axis=0) - points[right].mean(axis=0)) > radii)


def _tighter_than_clouds(points: Floats, ks: Ints, needed: float, seed: int) -> bool:
    """Whether, at some k, the points beat both Gaussian and uniform clouds of the same spread."""
    ks = ks[ks <= max(2, len(points) // _SMALLEST_GROUP)]
    observed, spreads = _log_spread(points, ks), points.std(axis=0) * np.sqrt(len(points))
    random = np.random.default_rng(seed)
    for draw, errors in (
        (random.standard_normal, needed),
        (random.random, _THAN_UNIFORM),
    ):
        clouds = draw((_REFERENCES, *points.shape))
        axes = np.linalg.qr(clouds - clouds.mean(axis=1, keepdims=True))[0]
        expected = np.array([_log_spread(cloud * spreads, ks) for cloud in axes])
        beats = expected.mean(axis=0) - observed > errors * expected.std(axis=0, ddof=1)
        ks, observed = ks[beats], observed[beats]
        if not len(ks):
            return False
    return True


def _log_spread(points: Floats, ks: Ints) -> Floats:
    """The log of the sum of squares within Ward's clusters, on the k - 1 axes that k can span."""
    spreads = []
    for k, clusters in zip(ks, hclust(euclidean(points), "ward.D2").cuts(ks), strict=True):
        spanned, sums = points[:, : k - 1], np.zeros((k, min(k - 1, points.shape[1])))
        np.add.at(sums, clusters - 1, spanned)
        means = sums / np.bincount(clusters - 1)[:, np.newaxis]
        spreads.append(((spanned - means[clusters - 1]) ** 2).sum())
    return np.asarray(np.log(np.array(spreads) + 1e-12 * points.var()))
