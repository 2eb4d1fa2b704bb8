"""A t-SNE map whose cost grows in step with the number of cells.

Attraction runs over each cell's nearest neighbours. Repulsion between all cells is a convolution,
done by FFT on a grid.
"""

from functools import lru_cache

import numpy as np
from scipy import fft
from scipy.sparse import csr_array

from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel

NEIGHBOURS = 91
"""The cell itself and three times the perplexity."""

# (iterations, exaggeration of the attraction, momentum)
_PHASES = ((120, 12.0, 0.5), (330, 1.0, 0.8))
_COARSEST_SPACING = 0.5
_FEWEST_GRID_POINTS = 32
_LONGEST_STEP = 5


def tsne(points: Floats, nearest: Ints) -> Floats:
    """Two coordinates per cell, at perplexity 30, or less for fewer than 91 cells.

    `nearest` lists each cell's neighbours, itself first. The map starts from the first two
    columns of `points`, so it needs no seed.
    """
    affinities = _affinities(points, nearest)
    cells = affinities.shape[0]
    edges = affinities.indptr, affinities.indices.astype(np.uint32), affinities.data
    start = points[:, [0, min(1, points.shape[1] - 1)]]
    places = np.ascontiguousarray(start * 1e-2 / start[:, 0].std())
    for iterations, exaggeration, momentum in _PHASES:
        step, gains = np.zeros_like(places), np.ones_like(places)
        for _ in range(iterations):
            force = exaggeration * _attraction(places, *edges) - _repulsion(places)
            gains = np.maximum(np.where(force * step < 0, gains + 0.2, gains * 0.8), 0.01)
            step = momentum * step - cells / exaggeration * gains * force
            places += np.clip(step, -_LONGEST_STEP, _LONGEST_STEP, out=step)
    return np.asarray(places - places.mean(axis=0))


def _affinities(points: Floats, nearest: Ints) -> csr_array:
    """Symmetric Gaussian weights that sum to 1, each cell's width set by bisection."""
    others = nearest[:, 1:NEIGHBOURS]
    cells, count = others.shape
    squared = sum((axis[others] - axis[:, None]) ** 2 for axis in points.T)
    squared = np.asarray(squared - np.min(squared, axis=1, keepdims=True), dtype=np.float32)
    squared /= np.maximum(squared.mean(axis=1, keepdims=True), 1e-30)
    entropy = np.log(max(count / 3, 1.5))
    log_precision = np.zeros((cells, 1), dtype=np.float32)
    for halving in range(14):
        energy = squared * np.exp(log_precision)
        weights = np.exp(-np.minimum(energy, 50))
        total = weights.sum(axis=1, keepdims=True)
        too_wide = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) / total > entropy
        log_precision += np.where(too_wide, 8, -8) / 2**halving
    starts = np.arange(cells + 1) * count
    given = csr_array(((weights / total).ravel(), others.ravel(), starts), shape=(cells, cells))
    return (given + given.T) / np.float32(2 * cells)


@kernel
def _attraction(places: Floats, starts: Ints, targets: Ints, weights: Floats) -> Floats:
    force = np.zeros(places.shape)
    for cell in range(len(places)):
        pull_x = pull_y = 0.0
        for edge in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            x = places[cell, 0] - places[targets[edge], 0]
            y = places[cell, 1] - places[targets[edge], 1]
            strength = weights[edge] / (1 + x * x + y * y)
            pull_x += strength * x
            pull_y += strength * y
        force[cell, 0], force[cell, 1] = pull_x, pull_y
    return force


def _repulsion(places: Floats) -> Floats:
    """Share each cell among the four grid points around it, convolve, and read the result back."""
    shifted = np.array([axis - axis.min() for axis in places.T])
    span = max(shifted.max(), 1e-9)
    spacing = min(_COARSEST_SPACING, 2 ** np.floor(np.log2(span / _FEWEST_GRID_POINTS)))
    size = fft.next_fast_len(8 * int(span / spacing / 8 + 1.25), real=True)
    fraction, corner = np.modf(shifted / spacing)
    index = (corner[0] * size + corner[1]).astype(int) + np.array([[0], [1], [size], [size + 1]])
    across, down = np.stack([1 - fraction, fraction], axis=1)
    share = (across[:, None] * down).reshape(4, -1)
    density = np.bincount(index.ravel(), share.ravel(), size * size).astype(np.float32)

    # Padding to twice the size keeps the convolution from wrapping round.
    spectrum = fft.fft(fft.rfft(density.reshape(size, size), 2 * size), 2 * size, axis=0)
    product = fft.ifft(_kernels(size, spacing) * spectrum, axis=1, overwrite_x=True)
    fields = fft.irfft(product[:, :size])[:, :, :size].reshape(3, -1)
    closeness, *push = ((field[index] * share).sum(axis=0) for field in fields)
    # Each cell is also close to itself, a little less so when spread over several grid points.
    apart = 2 * fraction * (1 - fraction)
    edge, diagonal = 1 / (1 + spacing**2), 1 / (1 + 2 * spacing**2)
    own = 1 - (1 - edge) * apart.sum(axis=0) + (1 - 2 * edge + diagonal) * apart.prod(axis=0)
    return np.asarray(np.column_stack(push) / (closeness - own).sum())


@lru_cache(maxsize=2)
def _kernels(size: int, spacing: float) -> Floats:
    """The spectra of the closeness 1 / (1 + d^2) and of the push along each axis."""
    offsets = np.fft.fftfreq(2 * size, 1 / (2 * size * spacing)).astype(np.float32)
    x, y = offsets[:, None], offsets
    closeness = 1 / (1 + x**2 + y**2)
    return np.asarray(fft.rfft2(np.stack([closeness, x * closeness**2, y * closeness**2])))
