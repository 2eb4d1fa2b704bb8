"""Coordinates for items that have only dissimilarities."""

from threading import Lock

import numpy as np
from threadpoolctl import threadpool_limits

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import read_row
from dendrolab.core.dissimilarity import Dissimilarity

LANDMARKS = 400
# Smaller eigenvalues, relative to the largest, are rounding error.
_NEGLIGIBLE = 1e-10
# Where axes tie, which ones LAPACK finds depends on its thread count, so it gets one thread. That
# setting is global: the lock keeps one call from undoing it during another.
_LAPACK = Lock()


def principal_coordinates(d: Dissimilarity, dimensions: int, *, seed: int = 0) -> Floats:
    """Classical scaling: a row per item and exactly `dimensions` columns, the widest first.

    Up to `LANDMARKS` items this is R's `cmdscale`. Beyond, the axes come from a seeded sample of
    that size, and each item is placed by its distances to the sample, so time is linear. Axes that
    the data do not fill are 0.
    """
    landmarks = sample_items(len(d), LANDMARKS, seed)
    squares, everyone = np.empty((len(landmarks), len(d))), np.arange(len(d))
    for landmark, row in zip(landmarks, squares, strict=True):
        read_row(d.values, len(d), everyone, landmark, row)
    squares **= 2
    squares -= squares[:, landmarks].mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    points = np.zeros((len(d), dimensions))
    with _LAPACK, threadpool_limits(1, user_api="blas"):
        spreads, axes = np.linalg.eigh(-squares[:, landmarks] / 2)
        kept = np.flatnonzero(spreads > _NEGLIGIBLE * spreads[-1])[::-1][:dimensions]
        points[:, : len(kept)] = squares.T @ (axes[:, kept] / (-2 * np.sqrt(spreads[kept])))
    # An axis has no sign of its own, so its longer tail is made the positive one.
    return np.where(points.max(axis=0) < -points.min(axis=0), -points, points)


def principal_extents(points: Floats) -> Floats:
    """How far the points reach along each of their principal axes."""
    # Subtracting a point first leaves identical points at exactly 0.
    shifted = points - points[0]
    with _LAPACK, threadpool_limits(1, user_api="blas"):
        scores, scales, _ = np.linalg.svd(shifted - shifted.mean(axis=0), full_matrices=False)
    extents: Floats = np.ptp(scores, axis=0) * scales
    return extents


def sample_items(items: int, most: int, seed: int) -> Ints:
    """Every item, or a seeded sample of `most`, in ascending order."""
    return np.sort(np.random.default_rng(seed).choice(items, min(items, most), replace=False))
