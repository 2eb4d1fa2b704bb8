"""The profile dissimilarity: two sequences are close when they have the same relatives."""

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_index
from dendrolab.distance.evidence import Evidence, rows_of
from dendrolab.parallel import kernel

EXACT_UP_TO = 2048
_FOLDS = 4
_NOISE_BITS = 3.0
# Whole-number vectors of this length have products below 2^24, which float32 sums without
# rounding, so the result does not depend on how many threads the matrix product uses.
_LENGTH = 4000.0
_BLOCK = 512


def profile_distances(evidence: Evidence) -> Floats:
    """Cosine distances between the items' rows of log evidence, condensed.

    Past `EXACT_UP_TO` items each row is folded into that many columns with random signs, which
    keeps cosines to about 0.02 and the cost quadratic.
    """
    profiles = _profiles(evidence)
    items = len(profiles)
    profiles *= _LENGTH / np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-9)
    np.rint(profiles, out=profiles)
    squares = np.maximum(np.einsum("ij,ij->i", profiles, profiles), 1).astype(np.float64)

    distances = np.empty_like(evidence.pairs)
    rows = rows_of(distances, items)
    for start in range(0, items, _BLOCK):
        products = profiles[start : start + _BLOCK] @ profiles[start:].T
        for item, row in enumerate(products, start):
            lengths = np.sqrt(squares[item] * squares[item + 1 :])
            rows[item][:] = 1 - row[item + 1 - start :] / lengths
    return np.clip(distances, 0, 1, out=distances)


def _profiles(evidence: Evidence) -> Floats:
    items = len(evidence.own)
    weights = np.maximum(evidence.pairs, _NOISE_BITS)
    weights -= _NOISE_BITS - 1
    np.log(weights, out=weights)
    own = np.log1p(np.maximum(evidence.own - _NOISE_BITS, 1)).astype(np.float32)
    if items <= EXACT_UP_TO:
        columns, signs = np.arange(items)[:, None], np.ones((items, 1), dtype=np.float32)
    else:
        random, width = np.random.default_rng(0), EXACT_UP_TO // _FOLDS
        columns = random.integers(width, size=(items, _FOLDS)) + width * np.arange(_FOLDS)
        signs = random.choice(np.array([-1, 1], dtype=np.float32), size=(items, _FOLDS))
    profiles = np.zeros((items, min(items, EXACT_UP_TO)), dtype=np.float32)
    _fold(weights, own, columns, signs, profiles)
    return profiles


@kernel
def _fold(weights: Floats, own: Floats, columns: Ints, signs: Floats, profiles: Floats) -> None:
    items, folds = columns.shape
    for first in range(items):
        start = pair_index(items, first, 0)
        for fold in range(folds):
            profiles[first, columns[first, fold]] += signs[first, fold] * own[first]
        for second in range(first + 1, items):
            weight = weights[start + second]
            if weight > 0:
                for fold in range(folds):
                    profiles[first, columns[second, fold]] += signs[second, fold] * weight
                    profiles[second, columns[first, fold]] += signs[first, fold] * weight
