"""What a table holds, and the preparations and metrics that suit it."""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.features import Features
from dendrolab.core.results import AS_GIVEN, Space

# With fewer features, an item's total or its correlation with another is mostly noise.
_SEVERAL_FEATURES, _MANY_FEATURES = 6, 50
# Values are skewed if their top hundredth exceeds the mean by this factor.
_SKEWED = 4.0
# Features whose scales differ by this factor are in different units; many vary more by nature.
_UNITS, _UNITS_OF_MANY = 10.0, 100.0
_WHOLES, _ROUNDING = (1, 100), 0.02
_MOST_ITEMS = 2000

_EUCLIDEAN, _PEARSON = Space(AS_GIVEN, "euclidean"), Space(AS_GIVEN, "pearson")
_ROOTS, _LOGS = Space("normalised-root", "euclidean"), Space("normalised-log", "pearson")
_CENTRED_LOGS = Space("normalised-log-centred", "pearson")
_RATIOS = Space("normalised", "braycurtis"), Space("normalised", "aitchison")
# The logs of small counts show an item's depth, so their roots come first.
_COMPOSITIONAL = (_ROOTS, _LOGS, _CENTRED_LOGS, *_RATIOS)


class Contents(NamedTuple):
    """`words` complete "The table holds ...". The first of the `spaces` is tested for groups."""

    words: str
    spaces: tuple[Space, ...]


def recognise(features: Features) -> Contents:
    """The first description that fits."""
    values, count = features.values, len(features.columns)
    if ((values == 0) | (values == 1)).all() and count >= _SEVERAL_FEATURES:
        return Contents("presence and absence", (Space(AS_GIVEN, "jaccard"), _EUCLIDEAN))
    if values.min() >= 0 and count >= _SEVERAL_FEATURES:
        totals, amounts = values.sum(axis=1), values[values > 0]
        top = np.quantile(amounts, 0.99)
        # Logs are not skewed, even if many are 0; nor are they shares if their totals are equal.
        is_skewed = top > _SKEWED * amounts.mean()
        is_whole = np.isclose(totals.mean(), _WHOLES, rtol=_ROUNDING).any()
        if np.ptp(totals) < _ROUNDING * totals.mean() and (is_whole or is_skewed):
            return Contents("proportions", _COMPOSITIONAL)
        if top > _SKEWED * values.mean() and values.min() == 0 and not (amounts % 1).any():
            return Contents("counts", _COMPOSITIONAL)
        if is_skewed and count >= _MANY_FEATURES:
            return Contents("intensities", (_LOGS, _ROOTS, _CENTRED_LOGS))
    if _differ_in_units(values[:: 1 + len(values) // _MOST_ITEMS]):
        return Contents("features in different units", (Space("zscore", "euclidean"),))
    centred = [Space("centred", "pearson")] if count >= _SEVERAL_FEATURES else []
    spaces = (*as_given(features), *centred) if centred else (_EUCLIDEAN,)
    return Contents("measurements on one scale, such as logs", spaces)


def as_given(features: Features) -> tuple[Space, ...]:
    """The two usual metrics. Correlation needs three features, and rows that vary."""
    values = features.values
    if values.shape[1] > 2 and (values.min(axis=1) < values.max(axis=1)).all():
        return _EUCLIDEAN, _PEARSON
    return (_EUCLIDEAN,)


def _differ_in_units(values: Floats) -> bool:
    """A feature's scale is its narrowest quarter, which unlike its variance no gap widens."""
    ordered, quarter = np.sort(values, axis=0), max(len(values) // 4, min(3, len(values) - 1))
    narrowest = (ordered[quarter:] - ordered[:-quarter]).min(axis=0)
    spreads = values.std(axis=0)
    scales = np.where(narrowest > 0, narrowest, spreads / 2)[spreads > 0]
    if len(scales) < 2:
        return False
    factor = _UNITS if len(scales) < _MANY_FEATURES else _UNITS_OF_MANY
    widest, usual = np.quantile([scales, spreads[spreads > 0]], [1, 0.25], axis=1, method="lower")
    return bool((widest > factor * usual).all())
