"""k-means by Lloyd's iterations. A sweep repeats it thousands of times on small tables."""

from collections.abc import Sequence
from math import log

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel


def kmeans(
    points: Floats,
    ks: Sequence[int],
    *,
    start: str | Floats,
    seed: int,
    restarts: int,
    max_iterations: int,
) -> Ints:
    """For each k, each point's cluster, from 0; there are no more clusters than distinct points.

    `start` is "k-means++", "random" or the starting centres. Given centres serve the k that is
    their number, and k-means++ the others. The best of `restarts` runs is kept.
    """
    points = np.ascontiguousarray(points, dtype=np.float64)
    axes = np.ascontiguousarray(points.T)

    def starts(k: int) -> list[Floats]:
        random = np.random.default_rng((seed, k))
        if not isinstance(start, str) and k == len(start):
            return [start.astype(np.float64)]
        if isinstance(start, str) and start == "random":
            return [points[random.choice(len(points), k, replace=False)] for _ in range(restarts)]
        draws = random.random((restarts, k, 2 + int(log(k))))
        return [points[_spread_out(points, axes, draw)] for draw in draws]

    def divide(k: int) -> Ints:
        runs = (_iterate(points, axes, centres, max_iterations) for centres in starts(k))
        return min(runs, key=lambda run: run[0])[1]

    return np.array([divide(k) for k in ks], dtype=np.int64)


@kernel
def _squares_to(axes: Floats, centre: Floats, squares: Floats) -> None:
    squares[:] = 0
    for axis in range(len(axes)):
        values, middle = axes[axis], centre[axis]
        for point in range(len(squares)):
            squares[point] += (values[point] - middle) ** 2


@kernel
def _spread_out(points: Floats, axes: Floats, draws: Floats) -> Ints:
    """Greedy k-means++: of a few points drawn by squared distance, take the one that helps most."""
    count = len(points)
    chosen = np.full(len(draws), int(draws[0, 0] * count))
    nearest, squares, best = np.full(count, np.inf), np.empty(count), np.empty(count)
    _squares_to(axes, points[chosen[0]], nearest)
    for slot in range(1, len(draws)):
        least, total = np.inf, nearest.sum()
        for draw in draws[slot]:
            candidate, passed = 0, nearest[0]
            while passed <= draw * total and candidate < count - 1:
                candidate += 1
                passed += nearest[candidate]
            _squares_to(axes, points[candidate], squares)
            left = 0.0
            for point in range(count):
                squares[point] = min(squares[point], nearest[point])
                left += squares[point]
            if left < least:
                chosen[slot], least, best, squares = candidate, left, squares, best
        nearest, best = best, nearest
    return chosen


@kernel
def _iterate(points: Floats, axes: Floats, centres: Floats, most: int) -> tuple[float, Ints]:
    """Move `centres` in place, and return the sum of squares and each point's nearest."""
    count, k = len(points), len(centres)
    homes, squares, nearest = np.full(count, -1), np.empty((k, count)), np.zeros(count)
    has_moved = np.ones(k, dtype=np.bool_)
    for iteration in range(most + 1):
        for centre in range(k):
            if has_moved[centre]:
                _squares_to(axes, centres[centre], squares[centre])
        sizes, has_moved = np.zeros(k), np.zeros(k, dtype=np.bool_)
        for point in range(count):
            home = 0
            for centre in range(1, k):
                home = centre if squares[centre, point] < squares[home, point] else home
            if home != homes[point]:
                has_moved[home] = has_moved[homes[point]] = True
            homes[point], nearest[point] = home, squares[home, point]
            sizes[home] += 1
        if iteration == most or not has_moved.any():
            break
        for centre in range(k):
            if has_moved[centre]:
                _recentre(points, homes, nearest, centre, sizes[centre], centres[centre])
    return nearest.sum(), homes


@kernel
def _recentre(
    points: Floats, homes: Ints, nearest: Floats, centre: int, size: float, place: Floats
) -> None:
    """An empty cluster moves to the point that is farthest from its own centre."""
    farthest = -1 if size else nearest.argmax()
    place[:] = 0
    for point in range(len(points)):
        if homes[point] == centre or point == farthest:
            for axis in range(len(place)):
                place[axis] += points[point, axis] / max(size, 1)
    if not size:
        nearest[farthest] = 0
