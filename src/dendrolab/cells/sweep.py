"""Clusterings at several resolutions, the choice among them, and how far each can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.borders import Borders
from dendrolab.cells.choice import choose
from dendrolab.cells.communities import coarsened, find_communities, modularity
from dendrolab.cells.neighbours import Neighbours, shared_neighbour_graph
from dendrolab.core.arrays import Floats, Ints
from dendrolab.grouping.support import companion_overlap
from dendrolab.parallel import parallel_map
from dendrolab.validate.agreement import adjusted_rand
from dendrolab.validate.silhouette import silhouettes_from_points

# Each round deals the cells into three parts and leaves out each in turn.
_FOLDS = 3
# Past this, only the highest resolution is searched afresh, and fewer subsets are drawn.
_MANY_CELLS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """`clusters` count from 0, the largest first. A `refined` one is cut at several depths.

    `support` is each cell's mean Jaccard index between its companions here and in a subset; for
    the `chosen` one, the whole choice was repeated on each subset. `separating_genes` is the
    fewest that differ between two clusters, and None for a single cluster.
    """

    algorithm: str
    k: int
    resolution: float
    clusters: Ints
    edges: int
    modularity: float
    silhouette: float
    support: Floats
    weak_borders: int
    separating_genes: int | None
    chosen: bool = False
    refined: bool = False
    corrected: bool = False

    @property
    def name(self) -> str:
        name = f"{self.algorithm}_k{self.k}_resolution{self.resolution:g}"
        return name + "_corrected" * self.corrected + "_refined" * self.refined

    @property
    def count(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def stability(self) -> float:
        return float(self.support.mean())


def cluster_at_resolutions(
    neighbours: Neighbours,
    unlogged: csr_array,
    *,
    k: int,
    algorithm: str,
    resolutions: Sequence[float],
    seed: int = 0,
    threads: int | None = None,
) -> list[Clustering]:
    """Cluster at each resolution and choose; then do the same on subsets, to measure support."""
    graph = shared_neighbour_graph(neighbours, k)
    cells, resolutions = graph.shape[0], sorted(resolutions)
    borders = Borders.of(neighbours.points, unlogged)

    def sweep(graph: csr_array, *, quick: bool, threads: int | None) -> list[Ints]:
        search = partial(find_communities, graph, algorithm=algorithm, quick=quick, seed=seed)
        finest = []
        if cells > _MANY_CELLS:
            finest = [search(resolution=resolutions[-1])]
            search = partial(coarsened, graph, finest[0], algorithm=algorithm, seed=seed)
        # The highest take longest, so they start first.
        others = resolutions[::-1][len(finest) :]
        found = parallel_map(lambda value: search(resolution=value), others, threads=threads)
        return [*found[::-1], *finest]

    partitions = sweep(graph, quick=False, threads=threads)
    chosen = choose(partitions, neighbours, borders, k=k, seed=seed)

    def repeat(number: int) -> Floats:
        order = np.random.default_rng([seed, number // _FOLDS]).permutation(cells)
        kept = order % _FOLDS != number % _FOLDS
        # Fewer neighbours among fewer cells cover the same ground.
        fewer = max(round(k * (1 - 1 / _FOLDS)), 2)
        among = neighbours.among(kept)
        found = sweep(shared_neighbour_graph(among, fewer), quick=True, threads=1)
        found.append(choose(found, among, replace(borders, kept=kept), k=fewer, seed=seed))
        alike = np.full((len(found), cells), np.nan)
        for row, (whole, part) in enumerate(zip([*partitions, chosen], found, strict=True)):
            alike[row, kept] = companion_overlap(whole[kept], part)
        return alike

    repeats = parallel_map(
        repeat, range(_FOLDS * (3 if cells <= _MANY_CELLS else 1)), threads=threads
    )
    *supports, support_of_choice = np.nanmean(repeats, axis=0)
    sample = np.random.default_rng(seed).permutation(cells)[:_MANY_CELLS]

    def measured(resolution: float, clusters: Ints, support: Floats) -> Clustering:
        between = borders.between(clusters)
        widths = silhouettes_from_points(
            neighbours.points[sample], clusters[sample], threads=threads
        )
        return Clustering(
            algorithm,
            k,
            resolution,
            clusters,
            edges=graph.nnz // 2,
            modularity=modularity(graph, clusters, resolution=resolution),
            silhouette=float(widths.mean()),
            support=support,
            weak_borders=sum(not border.holds for border in between),
            separating_genes=min((border.genes for border in between), default=None),
        )

    runs = list(map(measured, resolutions, partitions, supports))
    for place, run in enumerate(runs):
        if run.clusters is chosen:
            runs[place] = replace(run, chosen=True, support=support_of_choice)
            return runs
    refined = measured(resolutions[-1], chosen, support_of_choice)
    return [*runs, replace(refined, chosen=True, refined=True)]


def recommend(clusterings: Sequence[Clustering]) -> Clustering:
    """Of the choices that each k and algorithm made, the one that agrees best with the others."""
    choices = [run for run in clusterings if run.chosen]

    def agreement(run: Clustering) -> float:
        return round(sum(adjusted_rand(run.clusters, other.clusters) for other in choices), 9)

    return max(choices, key=lambda run: (not run.weak_borders, agreement(run), run.stability))
