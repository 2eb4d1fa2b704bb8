"""From counts to the values that are analysed: filter, normalise, scale."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from dendrolab.cells.counts import Counts
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.errors import InputError, name_some
from dendrolab.parallel import kernel

LIBRARY_SIZE = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Expression:
    """The rows `genes` of the counts, normalised. `is_log` is false only for counts left raw."""

    values: csr_array
    genes: Ints
    spikes: Mask
    is_log: bool = True

    def take(self, rows: Mask) -> "Expression":
        """The chosen rows."""
        return Expression(self.values[rows], self.genes[rows], self.spikes[rows], self.is_log)

    def varying(self) -> "Expression":
        """The rows that differ between cells. The others would only dilute the jackstraw."""
        varies = moments(self.values)[1] > 0
        if not varies.any():
            raise InputError("every cell has the same expression, so there is nothing to cluster")
        return self.take(varies)

    def to_library_size(self) -> float:
        """What brings the mean cell's unlogged values to 10,000, however they were normalised."""
        return float(LIBRARY_SIZE * self.values.shape[1] / self.unlogged().data.sum(dtype=float))

    def unlogged(self) -> csr_array:
        """The values on the scale of counts."""
        return with_data(self.values, np.expm1(self.values.data)) if self.is_log else self.values


def express(
    counts: Counts, *, normalize: bool = True, detection_threshold: float = 1, ncells: float = 3
) -> Expression:
    """Keep the genes that reach `detection_threshold` in `ncells` cells, and normalise them.

    Values become ln(count / size factor + 1). Where the cells have no size factors, each is
    brought to 10,000 counts over the kept genes.
    """
    if normalize and counts.looks_logged:
        raise InputError(
            "the values look already logged (mostly fractional, the largest "
            f"{counts.matrix.data.max():.3g}): give raw counts, or pass --no-normalize"
        )
    detections = _detections(counts.matrix, detection_threshold)
    genes = np.flatnonzero((detections >= ncells) & counts.is_rna)
    spikes = counts.spikes[genes]
    if spikes.all():
        raise InputError(
            f"no gene reaches {detection_threshold:g} counts in {ncells:g} cells: "
            "lower detection_threshold or ncells"
        )
    values = counts.matrix if len(genes) == len(counts.genes) else counts.matrix[genes]
    if not normalize:
        return Expression(values, genes, spikes, is_log=counts.looks_logged)
    factors = counts.size_factors
    if factors is None:
        factors = _library_factors(values, spikes, counts.cells.ids)
    divisors = factors.astype(np.float32)[values.indices]
    if spikes.any():
        # Spike-ins do not grow with a cell's own RNA, so their own totals normalise them.
        totals = spikes.astype(float) @ values
        entries = np.repeat(spikes, np.diff(values.indptr))
        divisors[entries] = totals[values.indices[entries]] * factors.mean() / totals.mean()
    logs = np.log1p(np.divide(values.data, divisors, out=divisors), out=divisors)
    return Expression(with_data(values, logs), genes, spikes)


def _detections(matrix: csr_array, threshold: float) -> Ints:
    if threshold <= 0:
        return np.full(matrix.shape[0], matrix.shape[1])
    return np.asarray((matrix >= threshold).sum(axis=1))


def _library_factors(values: csr_array, spikes: Mask, cells: tuple[str, ...]) -> Floats:
    totals: Floats = (~spikes).astype(values.dtype) @ values
    if not totals.all():
        empty = name_some(cells[cell] for cell in np.flatnonzero(totals == 0))
        raise InputError(
            f"some cells are empty once spike-ins and rare genes are set aside ({empty}): "
            "remove them, or lower detection_threshold or ncells"
        )
    return totals / LIBRARY_SIZE


def with_data(matrix: csr_array, data: Floats) -> csr_array:
    """The same entries with other values."""
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def moments(matrix: csr_array) -> tuple[Floats, Floats]:
    """Each row's mean and sample variance, zeros included."""
    columns = matrix.shape[1]
    precise = with_data(matrix, matrix.data.astype(np.float64))
    mean = precise.sum(axis=1) / columns
    precise.data **= 2
    variance = (precise.sum(axis=1) - columns * mean**2) / (columns - 1)
    # What rounding leaves of a constant row is no variance.
    return mean, np.where(variance > 1e-10 * mean**2, variance, 0)


def cluster_sums(values: csr_array, clusters: Ints) -> Floats:
    """Each row's sum over the columns of each of the clusters 0, 1, ..."""
    sums = np.zeros((values.shape[0], clusters.max() + 1))
    _add_up(values.indptr, values.indices, values.data, clusters, sums)
    return sums


@kernel
def _add_up(starts: Ints, columns: Ints, data: Floats, clusters: Ints, sums: Floats) -> None:
    for row in range(len(sums)):
        # Unsigned indices spare the test for negative ones.
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            sums[row, np.uint64(clusters[np.uint64(columns[entry])])] += data[entry]


def standardise(values: csr_array, *, scale: bool = True, cap: float = 0) -> Floats:
    """Dense rows, centred and, if `scale`, turned into z-scores of at most `cap` (0: no cap)."""
    mean, variance = moments(values)
    scaled: Floats = values.astype(np.float32, copy=False).toarray()
    scaled -= mean[:, None].astype(np.float32)
    if scale:
        scaled /= np.sqrt(np.where(variance > 0, variance, np.inf), dtype=np.float32)[:, None]
        np.minimum(scaled, cap or np.inf, out=scaled)
    return scaled
