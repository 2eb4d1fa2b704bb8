"""The sweep's algorithms behind one signature."""

from dataclasses import dataclass

import numpy as np

from dendrolab.cluster.agglomerative import agnes, hclust
from dendrolab.cluster.divisive import diana
from dendrolab.cluster.kmeans import kmeans
from dendrolab.cluster.kmedoids import kmedoids
from dendrolab.cluster.registry import ALGORITHMS, DEFAULT_MAX_ITERATIONS, KMEANS_STARTS
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.tree import Tree
from dendrolab.errors import InputError, name_some, unknown_choice

Start = str | tuple[str, ...]
"""How k-means starts: "k-means++", "random", or the identifiers of the items to start from."""


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """What to cluster, into which numbers of clusters. `points` exist for feature tables only."""

    d: Dissimilarity
    points: Floats | None
    ks: tuple[int, ...]
    seed: int = 0
    restarts: int = 1
    start: Start = KMEANS_STARTS[0]
    max_iterations: int = DEFAULT_MAX_ITERATIONS
    give_up: bool = False


def by_hclust(problem: Problem, linkage: str) -> Tree:
    return hclust(problem.d, linkage)


def by_agnes(problem: Problem, linkage: str) -> Tree:
    return agnes(problem.d, linkage)


def by_diana(problem: Problem, _: str) -> Tree:
    return diana(problem.d, give_up=problem.give_up)


def by_kmeans(problem: Problem, _: str) -> Ints:
    if problem.points is None:
        raise InputError("kmeans needs a feature table; use kmedoids for sequences or distances")
    return kmeans(
        problem.points,
        problem.ks,
        start=_starting_points(problem.start, problem.d.ids, problem.points),
        seed=problem.seed,
        restarts=problem.restarts,
        max_iterations=problem.max_iterations,
    )


def _starting_points(start: Start, ids: tuple[str, ...], points: Floats) -> str | Floats:
    if isinstance(start, str):
        if start not in KMEANS_STARTS:
            raise unknown_choice("k-means start", start, KMEANS_STARTS)
        return start
    if unknown := [repr(name) for name in start if name not in ids]:
        raise InputError(f"k-means cannot start from {name_some(unknown)}: no such item")
    centres = points[[ids.index(name) for name in start]]
    if len(np.unique(centres, axis=0)) < len(start):
        raise InputError(f"k-means must start from items that differ, unlike {name_some(start)}")
    return centres


def by_kmedoids(problem: Problem, _: str) -> Ints:
    options = {
        "seed": problem.seed,
        "restarts": problem.restarts,
        "max_iterations": problem.max_iterations,
    }
    return np.array([kmedoids(problem.d, k, **options) for k in problem.ks])


def by_spectral(problem: Problem, _: str) -> Ints:
    from dendrolab.cluster.spectral import spectral

    return spectral(
        problem.d,
        problem.ks,
        seed=problem.seed,
        restarts=problem.restarts,
        max_iterations=problem.max_iterations,
    )


def solve(problem: Problem, algorithm: str, linkage: str) -> tuple[Tree | None, Ints]:
    """The tree, if the algorithm makes one, and a row of clusters for each of `problem.ks`."""
    if algorithm not in ALGORITHMS:
        raise unknown_choice("algorithm", algorithm, ALGORITHMS)
    result = ALGORITHMS[algorithm].load()(problem, linkage)
    return (result, result.cuts(problem.ks)) if isinstance(result, Tree) else (None, result)
