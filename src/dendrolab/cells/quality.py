"""Which barcodes are healthy cells. Each sample is judged by thresholds of its own."""

from dataclasses import dataclass

import numpy as np

from dendrolab.cells.counts import Annotations, Counts
from dendrolab.cells.droplets import empty_droplets
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.errors import InputError, name_some

REASONS = ("", "empty", "dying")
KEPT, EMPTY, DYING = range(3)

_LEAST_DYING_SHARE = 0.1
_DEVIATIONS = 4
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True, eq=False, repr=False)
class Quality:
    """A value for each of the input's `barcodes`. `verdicts` index `REASONS`.

    `mitochondrial` is a share of `totals`, and `samples` index `sample_names`, if there are any.
    """

    barcodes: Annotations
    sample_names: tuple[str, ...]
    samples: Ints
    totals: Floats
    genes: Ints
    mitochondrial: Floats
    verdicts: Ints

    @property
    def kept(self) -> Mask:
        return np.asarray(self.verdicts == KEPT)

    def spread(self, values: np.ndarray, fill: float = 0) -> np.ndarray:
        """The kept cells' values as one per barcode, with `fill` for those set aside."""
        whole = np.full(len(self.verdicts), fill, dtype=values.dtype)
        whole[self.kept] = values
        return whole


def screen(counts: Counts, *, filter_cells: bool = True) -> tuple[Counts, Quality]:
    """The cells to cluster, and what became of every barcode."""
    own = counts.is_rna & ~counts.spikes
    matrix = counts.matrix if own.all() else counts.matrix[own]
    totals = matrix.sum(axis=0).astype(float)
    genes = np.zeros(len(totals), dtype=np.int64)
    np.add.at(genes, matrix.indices, 1)
    share = matrix[counts.mitochondrial[own]].sum(axis=0) / np.where(totals > 0, totals, 1)
    verdicts = np.where(totals > 0, KEPT, EMPTY)
    if not filter_cells and verdicts.any():
        raise InputError(
            f"{np.count_nonzero(verdicts):,} of {len(totals):,} cells are empty, with no counts "
            f"({name_some(counts.cells.ids[cell] for cell in np.flatnonzero(verdicts))}): "
            "remove them, or pass --filter-cells"
        )
    if filter_cells and not counts.looks_logged:
        for sample in np.unique(counts.samples):
            members = counts.samples == sample
            empty = empty_droplets(matrix if members.all() else matrix[:, members])
            verdicts[members] = np.where(empty, EMPTY, KEPT)
            cells = np.flatnonzero(members)[~empty]
            if cells.size:
                verdicts[cells[_dying(share[cells], genes[cells])]] = DYING
    quality = Quality(
        counts.cells, counts.sample_names, counts.samples, totals, genes, share, verdicts
    )
    if not quality.kept.any():
        raise InputError("no cell is left: every barcode is empty, or has only spike-ins or tags")
    return counts.take(quality.kept), quality


def _dying(share: Floats, genes: Ints) -> Mask:
    """Cells with an outlying share of mitochondrial RNA.

    A dying cell has lost its other RNA, so one that is rich in genes, as muscle is, stays.
    """
    median = np.median(share)
    deviation = _MAD_TO_DEVIATION * np.median(np.abs(share - median))
    outlying = share > max(median + _DEVIATIONS * deviation, _LEAST_DYING_SHARE)
    return np.asarray(outlying & (genes <= np.quantile(genes[~outlying], 0.75)))
