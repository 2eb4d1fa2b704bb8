"""Spectral clustering of the nearest-neighbour graph (Ng, Jordan and Weiss, 2001)."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cluster.kmeans import kmeans
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.distance.nearest import nearest_neighbours
from dendrolab.parallel import one_blas_thread

_MOST_NEIGHBOURS = 30
# Spare vectors speed up the block power method, which unlike Lanczos's finds repeated eigenvalues.
_SPARE_VECTORS, _ROUNDS, _STEPS = 8, 6, 8


def spectral(
    d: Dissimilarity, ks: Sequence[int], *, seed: int, restarts: int, max_iterations: int
) -> Ints:
    """For each k, k-means on the directions of the graph's k leading eigenvectors.

    Each item is joined to its nearest, as many as the root of the number of items.
    """
    vectors = _leading_vectors(_walk(d), min(max(ks) + _SPARE_VECTORS, len(d)), seed)
    options = {"seed": seed, "restarts": restarts, "max_iterations": max_iterations}
    rows = []
    for k in ks:
        lengths = np.maximum(np.linalg.norm(vectors[:, :k], axis=1, keepdims=True), 1e-12)
        rows.append(kmeans(vectors[:, :k] / lengths, [k], start="k-means++", **options)[0])
    return np.array(rows)


def _walk(d: Dissimilarity) -> csr_array:
    """The symmetric form of a random walk on the graph."""
    found, _ = nearest_neighbours(d, min(isqrt(len(d)), _MOST_NEIGHBOURS))
    items, others = np.repeat(np.arange(len(d)), found.shape[1]), found.ravel()
    ends = np.append(items, others), np.append(others, items)
    degrees = np.bincount(ends[0])
    return csr_array(((degrees[ends[0]] * degrees[ends[1]]) ** -0.5, ends))


def _leading_vectors(walk: csr_array, count: int, seed: int) -> Floats:
    vectors = np.random.default_rng(seed).normal(size=(walk.shape[0], count))
    with one_blas_thread():
        for _ in range(_ROUNDS):
            for _ in range(_STEPS):
                vectors += walk @ vectors
            vectors = np.linalg.qr(vectors)[0]
        return np.asarray(vectors @ np.linalg.eigh(vectors.T @ (walk @ vectors))[1][:, ::-1])
