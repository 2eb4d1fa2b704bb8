"""Removing the differences between samples, but not the populations that only one of them has.

Each sample is clustered alone. Cells of two samples that are among each other's nearest link their
groups, and a group is moved along its links. Links are believed only if they agree with each other.
"""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from dendrolab.cells.communities import find_communities
from dendrolab.cells.expression import cluster_sums, with_data
from dendrolab.cells.neighbours import find_neighbours, nearest_among, shared_neighbour_graph
from dendrolab.core.arrays import Floats, Ints, Mask

_NEIGHBOURS = 15
_MOST_LANDMARKS = 3000
_ROUNDS = 8
_FEWEST_PAIRS = 10
_MOST_LOSS = 0.1
# Two groups' shifts may differ by this share of the distance between them. Unrelated ones give 1.
_MOST_DISAGREEMENT = 0.6
_LEAST_LIKENESS = 0.88
_DEVIATIONS_APART = 5
_FEWEST_EXCLUSIVE = 6


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """The cells' coordinates, `corrected` or not, and how they treat the samples.

    `mixing` is how many of a cell's neighbours are from other samples, as a share of what chance
    gives. `survival` is how many belong with it by the groups that its own sample has alone.
    `unmatched` lists the samples that share no population with the others. `efficiencies` has, for
    each gene and sample, how much of the gene the sample shows in the same cells.
    """

    points: Floats
    corrected: bool = False
    mixing: float = np.nan
    survival: float = np.nan
    unmatched: tuple[int, ...] = ()
    efficiencies: Floats | None = None

    def levelled(self, unlogged: csr_array, samples: Ints) -> csr_array:
        """The genes' values, with the samples' differences removed if they are here."""
        if self.efficiencies is None:
            return unlogged
        genes = np.arange(unlogged.shape[0]).repeat(np.diff(unlogged.indptr))
        return with_data(
            unlogged, unlogged.data / self.efficiencies[genes, samples[unlogged.indices]]
        )

    def improves_on(self, other: "Embedding") -> bool:
        return self.mixing > other.mixing and self.survival > other.survival - _MOST_LOSS


class _Groups(NamedTuple):
    """Some cells, clustered alone. `radius` is a typical cell's distance from its centre."""

    cells: Ints
    points: Floats
    codes: Ints
    centres: Floats
    radius: float


class _Links(NamedTuple):
    """For each two linked groups: the moving one, its partner, and their pairs' mean places."""

    groups: Ints
    partners: Ints
    starts: Floats
    ends: Floats
    pairs: Ints


def embeddings(
    points: Floats,
    unlogged: csr_array,
    samples: Ints,
    *,
    force: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> tuple[Embedding, Embedding]:
    """The points as they are, and corrected. `force` takes every sample to share a population."""
    random = np.random.default_rng(seed)
    moved, unmatched = points.copy(), []
    groups = np.full(len(points), -1)
    with threadpool_limits(1):
        for sample in np.argsort(-np.bincount(samples), kind="stable").tolist():
            cells = np.flatnonzero(samples == sample)
            landmarks = random.permutation(cells)[:_MOST_LANDMARKS]
            own = _clustered(points, landmarks, threads)
            if (placed := np.flatnonzero(groups >= 0)).size:
                others = _clustered(
                    moved, random.permutation(placed)[: 2 * _MOST_LANDMARKS], threads
                )
                shifts, link = _shifts(own, others, threads)
                if not (force or _is_one_population(own, others, link, unlogged)):
                    unmatched.append(sample)
                else:
                    # Averaged over neighbours, so that a continuum is not torn at a group's edge.
                    count = min(_NEIGHBOURS, np.bincount(own.codes).min() // 2 + 1)
                    nearest = nearest_among(points[cells], own.points, count, threads=threads)
                    moved[cells] += shifts[own.codes[nearest]].mean(axis=1)
            groups[landmarks] = own.codes
    judged = random.permutation(np.flatnonzero(groups >= 0))[: 2 * _MOST_LANDMARKS]
    before, after = (
        _measures(each[judged], samples[judged], groups[judged], threads)
        for each in (points, moved)
    )
    together = _clustered(moved, judged, threads).codes
    efficiencies = _efficiencies(unlogged[:, judged], together, samples[judged], samples.max() + 1)
    corrected = Embedding(moved, True, *after, tuple(unmatched), efficiencies)
    return Embedding(points, False, *before), corrected


def _efficiencies(unlogged: csr_array, groups: Ints, samples: Ints, count: int) -> Floats:
    """Fit each value as its group's level times its sample's efficiency, by turns."""
    cells = np.zeros((groups.max() + 1, count))
    np.add.at(cells, (groups, samples), 1)
    by_group, by_sample = cluster_sums(unlogged, groups), unlogged @ np.eye(count)[samples]
    # A few molecules' worth, so that a rare gene's efficiency stays near 1.
    prior = 5 * unlogged.data.mean()
    efficiencies = np.ones(by_sample.shape)
    for _ in range(_ROUNDS):
        levels = by_group / (efficiencies @ cells.T)
        efficiencies = (by_sample + prior) / (levels @ cells + prior)
    return efficiencies.astype(np.float32)


def _clustered(everywhere: Floats, cells: Ints, threads: int | None) -> _Groups:
    points = everywhere[cells]
    k = min(_NEIGHBOURS, len(points))
    graph = shared_neighbour_graph(find_neighbours(points, k, threads=threads), k)
    codes = find_communities(graph, algorithm="Louvain", resolution=0.5, quick=True)
    centres = _means(points, codes)
    radius = np.median(np.linalg.norm(points - centres[codes], axis=1))
    return _Groups(cells, points, codes, centres, max(float(radius), 1e-9))


def _means(points: Floats, codes: Ints) -> Floats:
    members = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    return np.asarray(members @ points / np.bincount(codes)[:, None])


def _shifts(own: _Groups, others: _Groups, threads: int | None) -> tuple[Floats, _Links]:
    """How to move each of a sample's groups, and the one link that all the others hang on."""
    shifts = np.zeros_like(own.centres)
    links = _links(own, others, shifts, threads)
    # Unlike populations are as far apart as the samples and more, so a short link is a true one.
    lengths = np.linalg.norm(links.ends - links.starts, axis=1)
    short = lengths <= lengths.min() + own.radius / 2
    first = links.groups[np.argmax(links.pairs * short)]
    trusted: set[tuple[int, int]] = set()
    lapsed: set[tuple[int, int]] = set()
    for _ in range(_ROUNDS):
        root = int(np.argmax(links.pairs * (links.groups == first)))
        # Far groups pair at their facing edges, so a false link may show only once it is followed.
        names = list(zip(links.groups.tolist(), links.partners.tolist(), strict=True))
        believed = _agreeing(links, root, np.array([one in lapsed for one in names]), own.radius)
        lapsed |= trusted.intersection(compress(names, ~believed))
        trusted = set(compress(names, believed))
        # A group with no link of its own moves as the linked ones near it do.
        distances = cdist(own.centres, links.starts[believed]) + own.radius / 10
        weights = links.pairs[believed] / distances**4
        is_own = links.groups[believed] == np.arange(len(shifts))[:, None]
        weights = np.where(is_own.any(axis=1)[:, None], is_own * links.pairs[believed], weights)
        shifts = weights @ (links.ends - links.starts)[believed] / weights.sum(axis=1)[:, None]
        last, links = links, _links(own, others, shifts, threads)
    return shifts, _Links(*(column[root] for column in last))


def _links(own: _Groups, others: _Groups, shifts: Floats, threads: int | None) -> _Links:
    moved = own.points + shifts[own.codes]
    forth = nearest_among(moved, others.points, _NEIGHBOURS, threads=threads)
    back = nearest_among(others.points, moved, _NEIGHBOURS, threads=threads)
    cells, places = np.nonzero((back[forth] == np.arange(len(moved))[:, None, None]).any(axis=2))
    partners = forth[cells, places]
    width = len(others.centres)
    joined, codes, pairs = np.unique(
        own.codes[cells] * width + others.codes[partners], return_inverse=True, return_counts=True
    )
    starts, ends = _means(own.points[cells], codes), _means(others.points[partners], codes)
    firm = pairs >= min(_FEWEST_PAIRS, pairs.max())
    return _Links(*np.divmod(joined[firm], width), starts[firm], ends[firm], pairs[firm])


def _agreeing(links: _Links, root: int, barred: Mask, radius: float) -> Mask:
    """The links reached from `root`, each with much the same shift as the nearest one before it."""
    apart = np.minimum(cdist(links.starts, links.starts), cdist(links.ends, links.ends))
    shifts = links.ends - links.starts
    disagreement = cdist(shifts, shifts) / (apart + radius / 2)
    each = np.arange(len(shifts))
    believed: Mask = each == root
    while True:
        nearest = np.where(believed, apart, np.inf).argmin(axis=1)
        doubt = np.where(believed | barred, np.inf, disagreement[each, nearest])
        if doubt.min() > _MOST_DISAGREEMENT:
            return believed
        believed[doubt.argmin()] = True


def _is_one_population(own: _Groups, others: _Groups, link: _Links, unlogged: csr_array) -> bool:
    """Some link is always the shortest, even between samples that have nothing in common."""
    if np.linalg.norm(link.ends - link.starts) < own.radius:
        return True
    seen = _likeness(own, link.starts, link.ends) + _likeness(others, link.ends, link.starts)
    if not seen or np.mean(seen) < _LEAST_LIKENESS:
        return False
    # One sample's view is not enough: seen from T and NK cells, a B cell is one more T cell.
    ends = own.cells[own.codes == link.groups], others.cells[others.codes == link.partners]
    return len(seen) == 2 or _exclusive_genes(unlogged, *ends) < _FEWEST_EXCLUSIVE


def _likeness(sample: _Groups, here: Floats, there: Floats) -> list[float]:
    """How much `there` has of what sets `here` apart from the sample's other populations, if any.

    The same population has all of it, and an unrelated one half.
    """
    axes = here - sample.centres
    spreads = ((sample.points - sample.centres[sample.codes]) @ axes.T).std(axis=0)
    far = sample.centres[(axes**2).sum(axis=1) > _DEVIATIONS_APART * spreads]
    return [((there - far) * (here - far)).sum() / ((here - far) ** 2).sum()] if len(far) else []


def _exclusive_genes(unlogged: csr_array, first: Ints, second: Ints) -> int:
    """How many genes most cells of one set have, at ten times the other set's level."""
    sets = unlogged[:, first], unlogged[:, second]
    levels = np.array([one.mean(axis=1) for one in sets])
    common = np.array([2 * np.diff(one.indptr) > one.shape[1] for one in sets])
    return int((common & (levels > 10 * levels[::-1])).sum())


def _measures(
    points: Floats, samples: Ints, groups: Ints, threads: int | None
) -> tuple[float, float]:
    nearest = find_neighbours(points, 2 * _NEIGHBOURS, threads=threads).nearest[:, 1:]
    same = samples[nearest] == samples[:, None]
    by_chance = 1 - ((np.bincount(samples) / len(samples)) ** 2).sum()
    together = same & (groups[nearest] == groups[:, None])
    return float(min((1 - same.mean()) / by_chance, 1)), float(together.sum() / max(same.sum(), 1))
