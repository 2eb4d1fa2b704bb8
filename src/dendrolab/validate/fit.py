"""Run methods on a dissimilarity, and measure all that the sweep reports of each."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from dendrolab.cluster.algorithms import Problem, Start, solve
from dendrolab.cluster.divisive import CubicWorkError
from dendrolab.cluster.registry import (
    DEFAULT_MAX_ITERATIONS,
    DEFAULT_MAX_K,
    KMEANS_STARTS,
)
from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.partition import Partition
from dendrolab.core.results import Fit, Method
from dendrolab.core.tree import check_k
from dendrolab.distance.features import metric_coordinates
from dendrolab.errors import InputError
from dendrolab.parallel import parallel_map, thread_count
from dendrolab.validate.cophenetic import cophenetic_correlation
from dendrolab.validate.curves import curve_ks, k_curves
from dendrolab.validate.diameters import diameters
from dendrolab.validate.embedding import in_own_span
from dendrolab.validate.gap import GapReference, gap_reference
from dendrolab.validate.silhouette import silhouette_table, silhouettes

# k-means and k-medoids get fewer restarts on large sets, where each costs more.
_MOST_RESTARTS, _RESTART_ITEMS = 10, 10_000
# Each tree under way holds 8 bytes a pair.
_PAIRS_AT_ONCE = 400_000_000


def fit_methods(
    d: Dissimilarity,
    methods: Sequence[Method],
    *,
    features: Features | None = None,
    k: int | Sequence[int] = (),
    height: float | None = None,
    max_k: int = DEFAULT_MAX_K,
    references: int | None = None,
    seed: int = 0,
    start: Start = KMEANS_STARTS[0],
    max_iterations: int = DEFAULT_MAX_ITERATIONS,
    give_up: bool = False,
    threads: int | None = None,
) -> list[Fit]:
    """Cluster `d` by each method of one metric, draw curves up to `max_k`, and choose a partition.

    The partition has `k` clusters, or is a tree's cut at `height`, or else has the best mean
    silhouette; that also picks one of several `k`.
    `features` are the rows that `d` came from, if any. The gap's `references` are
    clustered once for all methods. `start` is for k-means, where naming items also sets k.
    With `give_up`, a tree that would take cubic time is left out.

    Raises:
        InputError: for an unknown method, an impossible k, or k-means without features.
    """
    if features is not None and features.ids != d.ids:
        raise InputError("the features and the dissimilarity must list the same items in order")
    requested = {
        method: _requested_ks([k] if isinstance(k, int) else k or (), method, start, len(d))
        for method in methods
    }
    problem = Problem(
        d,
        None if features is None else in_own_span(metric_coordinates(features, methods[0].metric)),
        curve_ks(len(d), max_k),
        seed,
        min(_MOST_RESTARTS, max(1, _RESTART_ITEMS // len(d))),
        start,
        max_iterations,
    )
    gap = gap_reference(problem, methods, references=references, threads=threads)

    def fit(method: Method) -> Fit | None:
        try:
            return _fit(replace(problem, give_up=give_up), method, gap, requested[method], height)
        except CubicWorkError:
            return None

    at_once = min(thread_count(threads), max(1, _PAIRS_AT_ONCE // len(d.values)))
    return [fitted for fitted in parallel_map(fit, methods, threads=at_once) if fitted]


def _fit(
    problem: Problem, method: Method, gap: GapReference, ks: Sequence[int], height: float | None
) -> Fit:
    d, on_curves = problem.d, slice(len(problem.ks))
    problem = replace(problem, ks=tuple(dict.fromkeys((*problem.ks, *ks))))
    tree, partitions = solve(problem, method.algorithm, method.linkage)
    widths = silhouette_table(d, partitions)
    curves = k_curves(d, method, partitions[on_curves], widths[on_curves], gap)
    if ks:
        k = max(ks, key=lambda k: np.nan_to_num(widths[problem.ks.index(k)].mean()))
    else:
        k = int(tree.cut_at(height).max()) if tree and height is not None else curves.k_silhouette
    if tree and k not in problem.ks:
        clusters = tree.cut(k)
        item_widths = silhouettes(d, clusters)
    else:
        row = problem.ks.index(k)
        clusters, item_widths = _numbered(partitions[row]), widths[row].copy()
    return Fit(
        method,
        tree,
        Partition(d.ids, clusters),
        curves,
        coefficient=tree.coefficient if tree else nan,
        cophenetic=cophenetic_correlation(tree, d) if tree else nan,
        silhouettes=item_widths,
        diameters=diameters(d, clusters),
        cut_is_tied=tree.cut_is_tied(k) if tree else False,
        flat={} if tree else dict(zip(problem.ks, partitions, strict=True)),
    )


def _requested_ks(ks: Sequence[int], method: Method, start: Start, items: int) -> Sequence[int]:
    if method.algorithm == "kmeans" and not isinstance(start, str):
        if ks and len(start) not in ks:
            raise InputError(
                f"k-means needs {ks[0]} items to start from, but {len(start)} were named"
            )
        ks = [len(start)]
    for k in ks:
        check_k(k, items)
    return ks


def _numbered(clusters: Ints) -> Ints:
    """Number the clusters from 1 in order of first appearance, as a tree's cut does."""
    _, firsts, codes = np.unique(clusters, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes] + 1
