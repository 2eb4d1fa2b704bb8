"""Which barcodes hold no cell, only the RNA that floats free in the sample: the soup."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array

from dendrolab.cells.expression import with_data
from dendrolab.core.arrays import Floats, Mask

_TINY_COUNT = 100
_RAW_SHARE = 0.1
# The most that an empty droplet is taken to hold, in a raw matrix and in one cut at some count.
_LARGEST_IF_RAW, _LARGEST_IF_CUT = 2000, 500
# The soup's profile starts from this many counts of the whole sample's.
_PRIOR_COUNTS = 10_000
# Genes with less than this share of the soup weigh alike, so that no stray count decides.
_RARE_SHARE = 3e-3
_LEAST_DISTANCE = 0.025
_STANDARD_ERRORS = 5


def empty_droplets(matrix: csr_array) -> Mask:
    """The columns of one sample that are tiny, or small and made up like the soup.

    Small cells stay, since their genes differ from the soup's. Nothing but the tiny barcodes is
    questioned unless they are many, or the small ones form a peak of their own.
    """
    totals = matrix.sum(axis=0).astype(float)
    ranked = np.sort(totals)
    large = ranked[np.searchsorted(np.cumsum(ranked), 0.75 * ranked.sum())]
    tiny: Mask = totals <= min(_TINY_COUNT, large / 10)
    if tiny.mean() >= _RAW_SHARE:
        ceiling = min(large / 4, _LARGEST_IF_RAW)
    else:
        ceiling = min(_valley(totals[(totals > 0) & (totals <= large)]), _LARGEST_IF_CUT)
    doubtful = ~tiny & (totals < ceiling) & (totals >= 2)
    if not doubtful.any():
        return tiny

    soup = matrix @ (tiny + _PRIOR_COUNTS / totals.sum())
    soup /= soup.sum()
    # Empty droplets differ a little more than counting explains, and the tiny ones show how much.
    usual, known = 0.0, tiny & (totals >= 2)
    if totals[known].sum() > _PRIOR_COUNTS:
        distance, error = _distances(matrix[:, known], soup)
        usual = float(np.average(distance, weights=error**-2))
    distance, error = _distances(matrix[:, doubtful], soup)
    empty = tiny.copy()
    empty[doubtful] = distance < max(2 * usual, _LEAST_DISTANCE) + _STANDARD_ERRORS * error
    return empty


def _valley(totals: Floats) -> float:
    """The count at the deepest dip between two peaks of the totals, or 0 if there is none."""
    if not totals.size:
        return 0
    logs = np.log10(totals)
    edges = np.arange(logs.min() - 0.3, logs.max() + 0.3, 0.02)
    density = gaussian_filter1d(np.histogram(logs, edges)[0].astype(float), 4)
    left, right = np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1]
    dip = np.minimum(left, right) - 2 * density
    return float(10 ** edges[dip.argmax()]) if dip.max() > 0 else 0


def _distances(matrix: csr_array, soup: Floats) -> tuple[Floats, Floats]:
    """Each column's squared distance from the soup's shares, and its standard error if empty.

    Squares are estimated from pairs of different molecules, so counting noise adds no bias.
    """
    weights = 1 / (soup + _RARE_SHARE)
    totals = matrix.sum(axis=0).astype(float)
    pairs = totals * (totals - 1)
    alike = weights @ with_data(matrix, matrix.data * (matrix.data - 1))
    distance = alike / pairs - 2 * ((weights * soup) @ matrix) / totals + weights @ soup**2
    return distance, np.sqrt(2 * ((weights * soup) ** 2).sum() / pairs)
