"""Coordinates for items that have only dissimilarities."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import read_row
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.parallel import one_blas_thread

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
    points = np.zeros((len(d), dimensions))
    with one_blas_thread():
        spreads, axes = np.linalg.eigh(-squares[:, landmarks] / 2)
        kept = np.flatnonzero(spreads > _NEGLIGIBLE * spreads[-1])[::-1][:dimensions]
        points[:, : len(kept)] = squares.T @ (axes[:, kept] / (-2 * np.sqrt(spreads[kept])))
    # An axis has no sign of its own, so its longer tail is made the positive one.
    return np.where(points.max(axis=0) < -points.min(axis=0), -points, points)


def principal_extents(points: Floats) -> Floats:
    """How far the points reach along each of their principal axes."""
    # Subtracting a point first leaves identical points at exactly 0.
    shifted = points - points[0]
    with one_blas_thread():
        scores, scales, _ = np.linalg.svd(shifted - shifted.mean(axis=0), full_matrices=False)
    extents: Floats = np.ptp(scores, axis=0) * scales
    return extents


def in_own_span(points: Floats, most: int | None = None) -> Floats:
    """The points on their principal axes, if that needs fewer columns; at `most` so many.

    Without `most`, no distance changes.
    """
    if points.shape[1] <= min(len(points), most or len(points)):
        return points
    return principal_components(points, most or len(points))


def principal_components(points: Floats, most: int) -> Floats:
    """The scores on the widest axes, up to `most`. Copies of a point stay exact copies."""
    firsts: dict[bytes, int] = {}
    originals = [firsts.setdefault(row.tobytes(), item) for item, row in enumerate(points)]
    shifted = points - points[0]
    centred = shifted - shifted.mean(axis=0)
    is_wide = points.shape[1] > len(points)
    with one_blas_thread():
        spreads, axes = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
        kept = np.flatnonzero(spreads >= _NEGLIGIBLE * spreads[-1])[::-1][:most]
        scores = axes[:, kept] * (np.sqrt(spreads[kept]) if is_wide else 1)
        return np.asarray(scores if is_wide else centred @ scores)[originals]


def sample_items(items: int, most: int, seed: int) -> Ints:
    """Every item, or a seeded sample of `most`, in ascending order."""
    return np.sort(np.random.default_rng(seed).choice(items, min(items, most), replace=False))
