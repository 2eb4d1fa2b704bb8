"""Coordinates for items that have only dissimilarities."""

import numpy as np

from dendrolab.cluster.rows import read_row
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity

LANDMARKS = 400
# Smaller eigenvalues, relative to the largest, are rounding error.
_NEGLIGIBLE = 1e-10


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
    spreads, axes = np.linalg.eigh(-squares[:, landmarks] / 2)
    kept = np.flatnonzero(spreads > _NEGLIGIBLE * spreads[-1])[::-1][:dimensions]
    points = np.zeros((len(d), dimensions))
    points[:, : len(kept)] = squares.T @ (axes[:, kept] / (-2 * np.sqrt(spreads[kept])))
    # An axis has no sign of its own, so its longer tail is made the positive one.
    return np.where(points.max(axis=0) < -points.min(axis=0), -points, points)


def sample_items(items: int, most: int, seed: int) -> Ints:
    """Every item, or a seeded sample of `most`, in ascending order."""
    return np.sort(np.random.default_rng(seed).choice(items, min(items, most), replace=False))
