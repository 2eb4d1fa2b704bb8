"""The gap statistic, as R's `clusGap` computes it.

It compares the log of the spread W within clusters with that of structureless references: points
drawn uniformly from the box of the data's principal axes, and clustered by the same method.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dendrolab.cluster.algorithms import Problem, solve
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import Method
from dendrolab.distance.pairwise import euclidean
from dendrolab.parallel import parallel_map
from dendrolab.validate.cluster_sums import within_spread
from dendrolab.validate.embedding import principal_coordinates, principal_extents, sample_items

MOST_ITEMS = 1000
DIMENSIONS = 20
# W varies less between large references, so fewer of them are as good.
_SMALL_SET, _SMALL_SET_REFERENCES, _LARGE_SET_REFERENCES = 200, 50, 20
# A spread this far below the total is the rounding error of duplicates.
_NO_SPREAD = 1e-9


class Gap(NamedTuple):
    """One value per k from 1, NaN where W is 0, and the k that the rule `firstSEmax` picks."""

    log_w: Floats
    gap: Floats
    gap_se: Floats
    k: int


@dataclass(frozen=True, eq=False, repr=False)
class GapReference:
    """What the methods on one dissimilarity share.

    `distances` are Euclidean, between the items of `sample`. `spreads` holds for each algorithm
    and linkage a row of W per reference, with a column per k.
    """

    sample: Ints
    distances: Floats
    spreads: dict[tuple[str, str], Floats]
    description: str

    def measure(self, method: Method, partitions: Ints) -> Gap:
        """The gap of the method's partitions of all items, given for k = 1, 2, ..."""
        spread = within_spread(self.distances, partitions[:, self.sample]) / 2
        spread[spread < _NO_SPREAD * spread[0]] = 0
        with np.errstate(divide="ignore", invalid="ignore"):
            log_w = np.log(spread)
            expected = np.log(self.spreads[_recipe(method)])
            gap = expected.mean(axis=0) - log_w
            error = expected.std(axis=0, ddof=1) * np.sqrt(1 + 1 / len(expected))
        finite_log_w, finite_gap = (np.where(spread > 0, row, np.nan) for row in (log_w, gap))
        return Gap(finite_log_w, finite_gap, error, first_se_max(gap, error))


def first_se_max(gap: Floats, error: Floats) -> int:
    """The smallest k whose gap is within a standard error of the first local maximum."""
    peak = int(np.argmin(np.append(gap[1:] > gap[:-1], False)))
    return int(np.argmax(gap[: peak + 1] >= gap[peak] - error[peak])) + 1


def gap_reference(
    problem: Problem,
    methods: Iterable[Method],
    *,
    references: int | None = None,
    threads: int | None = None,
) -> GapReference:
    """Embed the items and cluster the references, once for all `methods`.

    The points are the problem's own, or else principal coordinates of its dissimilarity. A set of
    more than `MOST_ITEMS` is represented by a seeded sample.
    """
    d, seed = problem.d, problem.seed
    recipes = list(dict.fromkeys(map(_recipe, methods)))
    sample = sample_items(len(d), MOST_ITEMS, seed)
    if references is None:
        references = _SMALL_SET_REFERENCES if len(d) <= _SMALL_SET else _LARGE_SET_REFERENCES
    if problem.points is None:
        points = principal_coordinates(d.take(sample), DIMENSIONS, seed=seed)
        space = f"{points.any(axis=0).sum()} principal coordinates"
    else:
        points, space = problem.points[sample], "the features"
    # The references stay on the principal axes: turning them back would change no distance.
    widths = principal_extents(points)
    ids = d.ids[: len(sample)]
    # One precision throughout spares compiling every kernel twice.
    precision = d.values.dtype

    def spreads(number: int) -> list[Floats]:
        uniform = np.random.default_rng((seed, number + 1)).random((len(ids), len(widths))) * widths
        between = Dissimilarity(ids, euclidean(uniform, precision))
        null = Problem(between, uniform, problem.ks, seed, max_iterations=problem.max_iterations)
        return [within_spread(between.values, solve(null, *how)[1]) / 2 for how in recipes]

    # Small references spend their time in Python, where threads only get in each other's way.
    workers = threads if len(d) > _SMALL_SET else 1
    table = np.array(parallel_map(spreads, range(references), threads=workers))
    which = f" of a seeded sample of {len(sample):,} items" if len(sample) < len(d) else ""
    return GapReference(
        sample,
        euclidean(points, precision),
        {recipe: table[:, column] for column, recipe in enumerate(recipes)},
        f"{space}{which}, against {references} uniform references in the principal axes' box",
    )


def _recipe(method: Method) -> tuple[str, str]:
    # Random references have no ties, which alone set agnes apart from hclust.
    # A box has no shape for a graph to follow, so there spectral clustering is slow k-means.
    return method.up_to_ties.algorithm.replace("spectral", "kmeans"), method.linkage
