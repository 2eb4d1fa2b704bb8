"""The profile dissimilarity: two sequences are close when they have the same relatives."""

from math import log2

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import read_row, rows_of
from dendrolab.core.kinship import Kinship

EXACT_UP_TO = 2048
_FOLDS = 4
_SMALL_SET = 1000
# Whole-number vectors of this length have products below 2^24, which float32 sums without
# rounding, so the result does not depend on how many threads the matrix product uses.
_LENGTH = 4000.0
_BLOCK = 512
# Evidence counts in full well below this many bits, and logarithmically above.
_KNEE = 10.0
# Sequences this alike are copies, and so many of them count.
_COPY, _MOST_COPIES = 0.9, 10


def profile_distances(kinship: Kinship) -> Floats:
    """Cosine distances between the items' rows of evidence, condensed.

    Past `EXACT_UP_TO` items each row is folded into that many columns with random signs, which
    keeps cosines to about 0.02 and the cost quadratic.
    """
    profiles = _profiles(kinship)
    items = len(profiles)
    profiles *= _LENGTH / np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-9)
    np.rint(profiles, out=profiles)
    squares = np.maximum(np.einsum("ij,ij->i", profiles, profiles), 1).astype(np.float64)

    distances = np.empty_like(kinship.evidence)
    rows = rows_of(distances, items)
    for start in range(0, items, _BLOCK):
        products = profiles[start : start + _BLOCK] @ profiles[start:].T
        for item, row in enumerate(products, start):
            lengths = np.sqrt(squares[item] * squares[item + 1 :])
            rows[item][:] = 1 - row[item + 1 - start :] / lengths
    return np.clip(distances, 0, 1, out=distances)


def _profiles(kinship: Kinship) -> Floats:
    items = len(kinship.own)
    # Chance matches multiply with the number of items; this floor keeps their total constant.
    floor = max(0.0, log2((items + kinship.outside) / _SMALL_SET))
    background = kinship.chance.mean * 2**-floor
    random, width = np.random.default_rng(0), EXACT_UP_TO // _FOLDS
    columns = random.integers(width, size=(_FOLDS, items)) + width * np.arange(_FOLDS)[:, None]
    signs = random.choice([-1.0, 1.0], size=(_FOLDS, items))

    profiles = np.empty((items, min(items, EXACT_UP_TO)), dtype=np.float32)
    everyone, row, votes = np.arange(items), np.empty(items), _votes(kinship)
    for item, profile in enumerate(profiles):
        read_row(kinship.evidence, items, everyone, item, row)
        row[item] = max(kinship.own[item], floor + 2)
        weights = (_saturate(np.maximum(row - floor, 0)) - background) * votes
        if items > EXACT_UP_TO:
            profile[:] = np.bincount(columns.ravel(), (signs * weights).ravel(), EXACT_UP_TO)
        else:
            profile[:] = weights
    return profiles


def _votes(kinship: Kinship) -> Floats:
    """Each item's weight, so that a chance match with its many copies cannot outvote true ones."""
    copies = np.ones(len(kinship.own))
    for item, row in enumerate(rows_of(kinship.likeness, len(copies))):
        alike = item + 1 + np.flatnonzero(row > _COPY)
        copies[item] += len(alike)
        copies[alike] += 1
    return np.sqrt(np.minimum(_MOST_COPIES / copies, 1))


def _saturate(bits: Floats) -> Floats:
    return np.asarray(_KNEE * np.log1p(bits / _KNEE, dtype=np.float32))
