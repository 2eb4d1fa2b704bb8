"""Which genes vary more than their mean expression explains."""

from dataclasses import dataclass

import numpy as np

from dendrolab.cells.expression import Expression, moments
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.errors import InputError

_BINS = 20
_FEWEST_GENES = 3
_FEWEST_SPIKES = 10
_TREND_SPAN = 0.5
_TREND_POINTS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Variability:
    """A value per row of an `Expression`. `excess` is what the `var` threshold applies to.

    For "seurat", `spread` is the log dispersion and `excess` its z-score among genes of like
    mean. For "scran", `spread` is the variance and `excess` its height above the trend.
    """

    method: str
    mean: Floats
    spread: Floats
    excess: Floats
    trend_on_spikes: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The `chosen` ones of an `Expression`'s `genes`. The method "none" has no `variability`."""

    genes: Ints
    spikes: Mask
    chosen: Mask
    variability: Variability | None


def select_genes(expression: Expression, settings: CellsSettings) -> Selection:
    """Choose the genes to analyse by the settings' `hvg_method`. Spike-ins are never chosen."""
    chosen, variability = ~expression.spikes, None
    if settings.hvg_method != "none":
        variability = (
            seurat_variability(expression)
            if settings.hvg_method == "seurat"
            else scran_variability(expression, use_spike=settings.use_spike)
        )
        chosen &= (variability.mean > settings.low_mean) & (variability.mean <= settings.high_mean)
        chosen &= variability.excess >= settings.var
    if chosen.sum() < _FEWEST_GENES:
        raise InputError(
            f"only {chosen.sum()} of {len(chosen):,} genes are left to analyse, and "
            f"{_FEWEST_GENES} are needed: lower var, widen low_mean and high_mean, or set "
            "hvg_method to none"
        )
    return Selection(expression.genes, expression.spikes, chosen, variability)


def seurat_variability(expression: Expression) -> Variability:
    """Standardise ln(variance / mean) of the unlogged values in 20 equal-width bins of the mean."""
    mean, variance = moments(expression.unlogged())
    level = np.log1p(mean)
    dispersion = np.zeros(len(mean))
    varies = variance > 0
    dispersion[varies] = np.log(variance[varies] / mean[varies])
    scored = varies & ~expression.spikes
    bins = np.searchsorted(np.linspace(level.min(), level.max(), _BINS + 1)[1:-1], level)
    score = np.zeros(len(mean))
    for number in np.unique(bins[scored]):
        members = scored & (bins == number)
        alike = dispersion[members]
        if np.ptp(alike) > 0:
            score[members] = (alike - alike.mean()) / alike.std(ddof=1)
    return Variability("seurat", level, dispersion, score)


def scran_variability(expression: Expression, *, use_spike: bool = True) -> Variability:
    """Split the variance of log2 values into a technical trend and the biological rest.

    The trend is fitted on the spike-ins if `use_spike` and there are enough, else on the genes.
    """
    mean, variance = moments(expression.values)
    mean, variance = mean / np.log(2), variance / np.log(2) ** 2
    spikes = expression.spikes & (variance > 0)
    on_spikes = bool(use_spike and spikes.sum() >= _FEWEST_SPIKES)
    fitted = spikes if on_spikes else ~expression.spikes & (variance > 0)
    trend = _trend(mean[fitted], variance[fitted], mean) if fitted.any() else variance
    return Variability("scran", mean, variance, variance - trend, on_spikes)


def _trend(mean: Floats, variance: Floats, at: Floats) -> Floats:
    """A local regression of ln(variance / mean) on the mean, held level past the highest mean.

    On that scale, counting noise is nearly a straight line, and the trend passes through zero.
    """
    ratio = np.log(variance / mean)
    grid = np.linspace(mean.min(), mean.max(), _TREND_POINTS)
    # Most genes have a mean near zero. Weighting by rarity gives the rest of the range its say.
    _, bins, crowding = np.unique(
        np.digitize(mean, grid[::5]), return_inverse=True, return_counts=True
    )
    rarity = 1 / crowding[bins]
    curve = np.array([_local_line(mean - point, ratio, rarity) for point in grid])
    held = np.minimum(at, grid[-1])
    return np.asarray(held * np.exp(np.interp(held, grid, curve)))


def _local_line(offset: Floats, value: Floats, weight: Floats) -> float:
    """The height at offset zero of a line through the nearest points, under tricube weights."""
    distance = np.abs(offset)
    reach = 1.001 * np.quantile(distance, _TREND_SPAN, weights=weight, method="inverted_cdf")
    root = np.sqrt(weight * np.maximum(1 - (distance / max(reach, 1e-9)) ** 3, 0) ** 3)
    centre = np.average(offset, weights=root**2)
    design = np.column_stack([root, root * (offset - centre)])
    (height, slope), *_ = np.linalg.lstsq(design, root * value)
    return float(height - slope * centre)
