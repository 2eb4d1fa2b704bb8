"""Run a method on a dissimilarity, and measure all that the sweep reports of it."""

from collections.abc import Sequence
from functools import partial
from math import nan

import numpy as np

from dendrolab.cluster.algorithms import Problem, Start, solve
from dendrolab.cluster.names import (
    DEFAULT_MAX_ITERATIONS,
    DEFAULT_MAX_K,
    KMEANS_STARTS,
    TREE_ALGORITHMS,
)
from dendrolab.cluster.tree import check_k
from dendrolab.core.arrays import Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.partition import Partition
from dendrolab.distance.features import metric_coordinates
from dendrolab.errors import InputError
from dendrolab.parallel import parallel_map, thread_count
from dendrolab.results import Fit, Method
from dendrolab.validate.cophenetic import cophenetic_correlation
from dendrolab.validate.curves import k_curves
from dendrolab.validate.diameters import diameters
from dendrolab.validate.gap import GapReference, curve_ks, gap_reference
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
    k: int | None = None,
    height: float | None = None,
    max_k: int = DEFAULT_MAX_K,
    references: int | None = None,
    seed: int = 0,
    start: Start = KMEANS_STARTS[0],
    max_iterations: int = DEFAULT_MAX_ITERATIONS,
    threads: int | None = None,
) -> list[Fit]:
    """`fit_method` for several methods of one metric, which share the gap's `references`."""
    if k is not None:
        check_k(k, len(d))
    gap = gap_reference(
        d,
        methods,
        features=features,
        max_k=max_k,
        references=references,
        seed=seed,
        max_iterations=max_iterations,
        threads=threads,
    )
    fit = partial(
        fit_method,
        d,
        features=features,
        k=k,
        height=height,
        max_k=max_k,
        seed=seed,
        start=start,
        max_iterations=max_iterations,
        gap=gap,
    )
    workers = min(thread_count(threads), max(1, _PAIRS_AT_ONCE // len(d.values)))
    return parallel_map(fit, methods, threads=workers)


def fit_method(
    d: Dissimilarity,
    method: Method,
    *,
    features: Features | None = None,
    k: int | None = None,
    height: float | None = None,
    max_k: int = DEFAULT_MAX_K,
    seed: int = 0,
    start: Start = KMEANS_STARTS[0],
    max_iterations: int = DEFAULT_MAX_ITERATIONS,
    gap: GapReference | None = None,
) -> Fit:
    """Cluster `d`, draw the curves up to `max_k`, and choose a partition.

    The partition has `k` clusters, or is a tree's cut at `height`, or else has the best mean
    silhouette. `features` are the rows that `d` came from, if any. `start` is for k-means, where
    naming the starting items also sets k. `gap` is from `gap_reference`, with the same options.

    Raises:
        InputError: for an unknown method, an impossible k, or k-means without features.
    """
    if features is not None and features.ids != d.ids:
        raise InputError("the features and the dissimilarity must list the same items in order")
    k = _requested_k(k, method, start, len(d))
    ks = curve_ks(len(d), max_k)
    needs_points = method.algorithm not in TREE_ALGORITHMS
    problem = Problem(
        d,
        metric_coordinates(features, method.metric) if features and needs_points else None,
        ks if k is None or k in ks else (*ks, k),
        seed,
        min(_MOST_RESTARTS, max(1, _RESTART_ITEMS // len(d))),
        start,
        max_iterations,
    )
    tree, partitions = solve(problem, method.algorithm, method.linkage)
    gap = gap or gap_reference(
        d, [method], features=features, max_k=max_k, seed=seed, max_iterations=max_iterations
    )
    widths = silhouette_table(d, partitions)
    curves = k_curves(d, method, partitions[: len(ks)], widths[: len(ks)], gap)
    if k is None:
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
    )


def _requested_k(k: int | None, method: Method, start: Start, items: int) -> int | None:
    if method.algorithm == "kmeans" and not isinstance(start, str):
        if k not in (None, len(start)):
            raise InputError(f"k-means needs {k} items to start from, but {len(start)} were named")
        k = len(start)
    if k is not None:
        check_k(k, items)
    return k


def _numbered(clusters: Ints) -> Ints:
    """Number the clusters from 1 in order of first appearance, as a tree's cut does."""
    _, firsts, codes = np.unique(clusters, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[codes] + 1
