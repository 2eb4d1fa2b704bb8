"""The steps that a feature table goes through before its distances are measured."""

from dataclasses import replace
from itertools import compress

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.features import Features
from dendrolab.core.identifiers import name_chosen
from dendrolab.core.results import AS_GIVEN
from dendrolab.distance.registry import PREPARATION_STEPS
from dendrolab.errors import InputError

_ALL = slice(None)
_LARGEST = 1e100


def prepare_features(
    features: Features,
    *,
    normalise: bool = False,
    log: bool = False,
    zscore: bool = False,
    top_features: int | None = None,
    basis: slice = _ALL,
) -> Features:
    """Even out items' totals, take logs, keep the most variable features, standardise, fill gaps.

    A feature missing for over half of the items is left out, and an item missing over half of the
    features is refused. Any other missing value is copied from the nearest item that has one. Each
    step taken adds a note. Only the rows of `basis` are learnt from, so others can be added later.

    Raises:
        InputError: for an infinite value, too many missing ones, or a negative one under
            `normalise` or `log`.
    """
    features.refuse(np.isinf(features.values), "is infinite")
    _check_range(features)
    features = _without_sparse_features(features, basis)
    if normalise:
        features = equal_totals(features, basis)
    if log:
        features.refuse(features.values < 0, "is negative, so its log cannot be taken")
        features = _changed(features, np.log2(1 + features.values), "Values are log2(1 + x).")
    if top_features is not None:
        features = _most_variable(features, top_features, basis)
    if zscore:
        features = standardised(features, basis)
    return _filled(features, basis)


def apply_preparation(features: Features, preparation: str, basis: slice = _ALL) -> Features:
    """Take the `PREPARATION_STEPS` that `preparation` names, in a table with no missing value."""
    for step in preparation.split("-") if preparation != AS_GIVEN else ():
        features = PREPARATION_STEPS[step].load()(features, basis)
    return features


def roots(features: Features, _basis: slice) -> Features:
    features.refuse(features.values < 0, "is negative, so its root cannot be taken")
    return replace(features, values=np.sqrt(features.values))


def logs(features: Features, basis: slice = _ALL) -> Features:
    """Zeros count as the smallest amount that a typical item has, which is added throughout."""
    features.refuse(features.values < 0, "is negative, so its log cannot be taken")
    known = features.values[basis]
    least = float(np.median(known.min(axis=1, where=known > 0, initial=known.max()))) or 1.0
    values = features.values + least * (known.min() == 0)
    return replace(features, values=np.log2(np.where(values > 0, values, least)))


def centred(features: Features, basis: slice) -> Features:
    return replace(features, values=features.values - features.values[basis].mean(axis=0))


def _check_range(features: Features) -> None:
    """Distances square the values, which must neither overflow nor vanish."""
    sizes = np.abs(np.nan_to_num(features.values))
    features.refuse(sizes > _LARGEST, f"is past the limit of {_LARGEST:g}; rescale the table")
    if 0 < sizes.max(initial=0) < 1 / _LARGEST:
        raise InputError(f"every value is under the limit of {1 / _LARGEST:g}; rescale the table")


def equal_totals(features: Features, basis: slice) -> Features:
    features.refuse(features.values < 0, "is negative, so it cannot be normalised as a count")
    # Means, so that a missing value does not count as 0.
    depths = np.ma.masked_invalid(features.values).mean(axis=1, keepdims=True).filled(0)
    if not depths[basis].any():
        return features
    factors = np.median(depths[basis][depths[basis] > 0]) / np.where(depths > 0, depths, 1)
    return _changed(features, features.values * factors, "Each item is scaled to the median total.")


def _without_sparse_features(features: Features, basis: slice) -> Features:
    sparse = np.isnan(features.values[basis]).mean(axis=0) > 0.5
    if sparse.all():
        raise InputError("no feature has a value for at least half of the items")
    if not sparse.any():
        return features
    names = name_chosen(features.columns, sparse)
    return _keep(features, ~sparse, f"Left out as missing for over half of the items: {names}.")


def _most_variable(features: Features, count: int, basis: slice) -> Features:
    total = len(features.columns)
    if count < 1:
        raise InputError(f"cannot keep {count} features; at least one is needed")
    if count >= total:
        return features
    kept = np.zeros(total, dtype=np.bool_)
    kept[np.argsort(-np.nanvar(features.values[basis], axis=0), kind="stable")[:count]] = True
    return _keep(features, kept, f"Kept the {count:,} most variable of {total:,} features.")


def standardised(features: Features, basis: slice) -> Features:
    shifted = features.values - np.nanmin(features.values[basis], axis=0)
    around = shifted - np.nanmean(shifted[basis], axis=0)
    degrees = np.maximum((~np.isnan(around[basis])).sum(axis=0) - 1, 1)
    spread = np.sqrt(np.nansum(around[basis] ** 2, axis=0) / degrees)
    note = "Each feature is scaled to mean 0 and standard deviation 1."
    return _changed(features, around / np.where(spread > 0, spread, 1), note)


def _filled(features: Features, basis: slice) -> Features:
    missing = np.isnan(features.values)
    if not missing.any():
        return features
    if (sparse := missing.mean(axis=1) > 0.5).any():
        names = name_chosen(features.ids, sparse)
        raise InputError(f"over half of the values are missing for {names}; remove or fill them")
    from sklearn import config_context
    from sklearn.impute import KNNImputer

    with config_context(working_memory=64):
        values = KNNImputer(n_neighbors=1).fit(features.values[basis]).transform(features.values)
    note = (
        f"Missing values ({missing.sum():,}) were copied from the nearest item that has one, for "
        f"{name_chosen(features.ids, missing.sum(axis=1) > 0)}."
    )
    return _changed(features, values, note)


def _changed(features: Features, values: Floats, note: str) -> Features:
    return replace(features, values=values, notes=(*features.notes, note))


def _keep(features: Features, kept: Mask, note: str) -> Features:
    narrowed = _changed(features, features.values[:, kept], note)
    return replace(narrowed, columns=tuple(compress(features.columns, kept)))
