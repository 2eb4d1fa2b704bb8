"""Whether two clusters are two populations, or one that a resolution happened to cut."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.communities import by_size
from dendrolab.cells.expression import cluster_sums, with_data
from dendrolab.core.arrays import Floats, Ints, Mask

_LEAST_FOLD = 1.5
_LEAST_Z, _TIMES_CHANCE = 4, 3.2
_FEWEST_GENES = 6
# The halves of a bell are 2.7 deviations apart, and those of an even continuum 3.5.
_ANY_GAP, _CLEAR_GAP, _WIDE_GAP = 2.7, 3.6, 9
# The share of the expected gap that makes a border sharp: in all, or beyond what any cut gives.
_SHARPNESS, _SHARPNESS_BEYOND = 0.77, 0.3
_MARKERS, _MARKER_FOLD, _SWITCHED_FOLD = 5, 5, 15
_SHRINKAGE = 0.3


class Border(NamedTuple):
    """`genes` differ between two clusters, whose centres are `gap` standard deviations apart.

    `expected` is the gap that those differences would give between two uniform populations, and
    `fold` is how much the five most different genes differ.
    """

    gap: float
    expected: float
    genes: int
    fold: float

    @property
    def holds(self) -> bool:
        """Whether the two are types or stages, not mild states of one type."""
        beyond = _ANY_GAP + _SHARPNESS_BEYOND * self.expected
        is_sharp = self.gap >= min(_SHARPNESS * self.expected, beyond, _WIDE_GAP)
        is_marked = self.gap >= _CLEAR_GAP and self.fold >= _MARKER_FOLD
        # Stages of a lineage have no gap between them, but switch genes on and off.
        is_switched = self.fold >= _SWITCHED_FOLD
        return self.genes >= _FEWEST_GENES and (is_sharp or is_marked or is_switched)


@dataclass(frozen=True, eq=False, repr=False)
class _Sums:
    """All that a border needs of a cluster. Those of two clusters add up to their union's."""

    cells: int
    places: Floats
    products: Floats
    levels: Floats
    squares: Floats

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(*(mine + vars(other)[name] for name, mine in vars(self).items()))


@dataclass(frozen=True, eq=False, repr=False)
class Borders:
    """Judges partitions of the `kept` cells, by their `points` and their genes' unlogged values.

    Unlike the means of logs, those of unlogged values do not drift with a cell's depth.
    """

    points: Floats
    unlogged: csr_array
    squared: csr_array
    kept: Mask

    @classmethod
    def of(cls, points: Floats, unlogged: csr_array) -> "Borders":
        squared = with_data(unlogged, unlogged.data**2)
        return cls(points, unlogged, squared, np.ones(len(points), dtype=bool))

    def between(self, clusters: Ints) -> list[Border]:
        """A border for each two of the clusters 0, 1, ..."""
        return [_border(*pair) for pair in combinations(self._sums(clusters), 2)]

    def merged(self, clusters: Ints) -> Ints:
        """Join clusters, the nearest first, until every border holds."""
        sums = dict(enumerate(self._sums(clusters)))
        borders = {(a, b): _border(sums[a], sums[b]) for a, b in combinations(sums, 2)}
        names = np.arange(len(sums))
        while weak := [pair for pair, border in borders.items() if not border.holds]:
            kept, gone = min(weak, key=borders.__getitem__)
            sums[kept] += sums.pop(gone)
            names[names == gone] = kept
            borders = {
                pair: _border(sums[pair[0]], sums[pair[1]]) if kept in pair else border
                for pair, border in borders.items()
                if gone not in pair
            }
        return by_size(names[clusters])

    def _sums(self, clusters: Ints) -> list[_Sums]:
        count = clusters.max() + 1
        codes = np.full(len(self.kept), count)
        codes[self.kept] = clusters
        levels, squares = (cluster_sums(each, codes).T for each in (self.unlogged, self.squared))
        groups = (self.points[codes == code] for code in range(count))
        return [
            _Sums(len(points), points.sum(axis=0), points.T @ points, levels[code], squares[code])
            for code, points in enumerate(groups)
        ]


def _border(first: _Sums, second: _Sums) -> Border:
    sizes = np.array([[first.cells], [second.cells]])
    means = np.array([first.levels, second.levels]) / sizes
    variances = np.maximum(np.array([first.squares, second.squares]) / sizes - means**2, 0)
    squared, error = (means[0] - means[1]) ** 2, (variances / sizes).sum(axis=0)
    # Clusters are cut along whichever genes happen to agree, which widens every gene's z-score.
    by_chance = np.sqrt(2 / np.pi) * (1 + np.sqrt(4 / (1 / sizes).sum() / len(error)))
    least = max(_LEAST_Z, _TIMES_CHANCE * by_chance)
    # A rare gene's absence from a small cluster has no variance, and yet shows little.
    pooled = (variances / sizes[::-1]).sum(axis=0)
    differs = (squared > least**2 * np.maximum(error, pooled)) & (
        means.max(axis=0) > _LEAST_FOLD * means.min(axis=0)
    )
    evidence = ((squared - error) / (variances.mean(axis=0) + 1e-9)).sum()
    # One cell has no variance to judge a difference by.
    genes = int(differs.sum()) if sizes.min() > 2 else 0
    contrast = np.sort(np.ptp(np.log1p(means), axis=0) * differs)[-_MARKERS:].mean()
    expected = float(np.sqrt(max(evidence, 0)))
    return Border(_gap(first, second), expected, genes, float(np.exp(contrast)))


def _gap(first: _Sums, second: _Sums) -> float:
    """The distance of the centres, in deviations, along the axis that parts the clusters best."""
    one, other = first.places / first.cells, second.places / second.cells
    spread = first.products / first.cells + second.products / second.cells
    spread = (spread - np.outer(one, one) - np.outer(other, other)) / 2
    # Few cells in many dimensions would otherwise always seem apart.
    ridge = np.eye(len(one)) * (_SHRINKAGE * spread.diagonal().mean() + 1e-9)
    axis = np.linalg.solve(spread + ridge, one - other)
    return float(axis @ (one - other) / np.sqrt(np.maximum(axis @ spread @ axis, 1e-18)))
