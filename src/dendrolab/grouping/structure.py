"""Whether data shows any groups at all.

Tight clusters alone prove little, as a skewed cloud or one with outliers has them too. Groups also
have a valley between them: a stretch with fewer items than there are on either side.
"""

import numpy as np

from dendrolab.cluster.agglomerative import hclust
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import take_pairs
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.distance.pairwise import euclidean
from dendrolab.grouping.clades import Clades
from dendrolab.validate.embedding import principal_coordinates, sample_items

_SMALLEST_GROUP = 3
FEWEST_ITEMS = 2 * _SMALLEST_GROUP
_MOST_ITEMS, _MOST_IN_CLOUDS = 2000, 300
_DIMENSIONS = 10
_REFERENCES = 20
# In standard errors. A slight valley is three items on each side and none between; in a handful of
# items, two on each side will do.
_DEEP_VALLEY, _SLIGHT_VALLEY, _FAINT_VALLEY, _TIGHTER = 3.0, 1.8, 1.4, 2.0
_HANDFUL = 20
_MOST_VALLEYS = 10
_LARGE_SHARE = 0.1
# Any skew tightens many small clusters, so log spread must also fall by this times log(k)^2.
_LEAST_EFFECT = 0.02


def shows_groups(data: Dissimilarity | Floats, items: Ints, *, seed: int) -> bool:
    """Whether `items`, of a dissimilarity or of points, are more than one cloud.

    A deep valley between two of Ward's clusters that lie far apart is enough. A slight one will do
    if the clusters are also tighter than those of a single cloud.
    """
    if len(items) < FEWEST_ITEMS:
        return False
    chosen = items[sample_items(len(items), _MOST_ITEMS, seed)]
    sample = as_dissimilarity(
        take_pairs(data.values, chosen)
        if isinstance(data, Dissimilarity)
        else euclidean(data[chosen])
    )
    tree = hclust(sample, "ward.D2")
    core = _without_outliers(Clades(tree, chosen))
    if not core:
        return False
    sample, tree = sample.take(core), tree.take(core)
    if not np.ptp(sample.values):
        return False
    # Copies are not counted, or every value of a coarse scale would be a group.
    most = max(2, (int(np.count_nonzero(tree.heights)) + 1) // _SMALLEST_GROUP)
    clades = Clades(tree, chosen[core])
    points = principal_coordinates(sample, min(_DIMENSIONS, len(sample) - 1), seed=seed)
    splits = [clades.sides(-k) for k in range(1, min(most, _MOST_VALLEYS + 1))]
    return _has_valley(points[:, points.any(axis=0)], splits, most, seed)


def _without_outliers(clades: Clades) -> list[int]:
    """The leaves of the highest merge of two groups. Those above it would make them look tight."""
    merges = np.flatnonzero(clades.sizes.min(axis=1) >= _SMALLEST_GROUP)
    return sorted(np.concatenate(clades.sides(merges[-1])).tolist()) if len(merges) else []


def _has_valley(points: Floats, splits: list[tuple[Ints, Ints]], most: int, seed: int) -> bool:
    """`splits` holds the sides of the last merges, highest first; `most` limits the clusters."""
    depths = np.array([_valley(points, *sides) for sides in splits])
    if any(_far_apart(points, *splits[deep]) for deep in np.flatnonzero(depths > _DEEP_VALLEY)):
        return True
    # A few items in a tail easily lie apart by chance.
    is_large = np.array([min(map(len, sides)) for sides in splits]) >= _LARGE_SHARE * len(points)
    slight = _FAINT_VALLEY if len(points) < _HANDFUL else _SLIGHT_VALLEY
    valleys = np.flatnonzero(depths > np.where(is_large, slight, _DEEP_VALLEY))
    if not len(valleys):
        return False
    some = points[sample_items(len(points), _MOST_IN_CLOUDS, seed)]
    ks = np.geomspace(valleys[0] + 2, min(most, _MOST_IN_CLOUDS // _SMALLEST_GROUP), 8)
    return _tighter_than_clouds(some, np.unique(ks.round().astype(np.int64)), seed)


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


def _tighter_than_clouds(points: Floats, ks: Ints, seed: int) -> bool:
    """Whether, at some k, the points beat both Gaussian and uniform clouds of the same spread."""
    observed, spreads = _log_spread(points, ks), points.std(axis=0) * np.sqrt(len(points))
    # The more cuts are tried, the likelier it is that one looks tight by chance.
    strict = np.sqrt(_TIGHTER**2 + 2 * np.log(len(ks)))
    random = np.random.default_rng(seed)
    beats = np.ones(len(ks), dtype=np.bool_)
    for draw, errors in ((random.standard_normal, strict), (random.random, _TIGHTER)):
        clouds = draw((_REFERENCES, *points.shape))
        axes = np.linalg.qr(clouds - clouds.mean(axis=1, keepdims=True))[0]
        expected = np.array([_log_spread(cloud * spreads, ks) for cloud in axes])
        noise = errors * expected.std(axis=0, ddof=1)
        needed = np.maximum(noise, _LEAST_EFFECT * np.log(ks) ** 2)
        beats &= expected.mean(axis=0) - observed > needed
    return bool(beats.any())


def _log_spread(points: Floats, ks: Ints) -> Floats:
    """The log of the sum of squares within Ward's clusters, on the k - 1 axes that k can span."""
    spreads = []
    for k, clusters in zip(ks, hclust(euclidean(points), "ward.D2").cuts(ks), strict=True):
        spanned, sums = points[:, : k - 1], np.zeros((k, min(k - 1, points.shape[1])))
        np.add.at(sums, clusters - 1, spanned)
        means = sums / np.bincount(clusters - 1)[:, np.newaxis]
        spreads.append(((spanned - means[clusters - 1]) ** 2).sum())
    return np.asarray(np.log(np.array(spreads) + 1e-12 * points.var()))
