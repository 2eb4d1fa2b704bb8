"""The steps that a feature table goes through before its distances are measured."""

from dataclasses import replace
from itertools import compress

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.features import Features
from dendrolab.core.identifiers import name_chosen
from dendrolab.errors import InputError

_ALL = slice(None)
_DOMINANT_SHARE = 0.75
_RAW_COUNTS = (
    "The values look like raw counts, where depth and the largest values would decide the groups; "
    "use --log, with --normalise if the items are samples."
)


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
    features = _without_sparse_features(features, basis)
    if normalise:
        features = _with_equal_totals(features, basis)
    elif _looks_like_counts(features) and (not log or len(features) < len(features.columns)):
        features = _changed(features, features.values, _RAW_COUNTS)
    if log:
        features.refuse(features.values < 0, "is negative, so its log cannot be taken")
        features = _changed(features, np.log2(1 + features.values), "Values are log2(1 + x).")
    if top_features is not None:
        features = _most_variable(features, top_features, basis)
    if zscore:
        features = _standardised(features, basis)
    return _noting_dominance(_filled(features, basis))


def _looks_like_counts(features: Features) -> bool:
    some = np.nan_to_num(features.values[:1000])
    return bool(some.min() == 0 and some.max() >= 1000 and not (some % 1).any())


def _with_equal_totals(features: Features, basis: slice) -> Features:
    features.refuse(features.values < 0, "is negative, so it cannot be normalised as a count")
    # Means, so that a missing value does not count as 0.
    depths = np.ma.masked_invalid(features.values).mean(axis=1, keepdims=True).filled(0)
    if not depths[basis].any():
        return features
    factors = np.median(depths[basis][depths[basis] > 0]) / np.where(depths > 0, depths, 1)
    return _changed(features, features.values * factors, "Each item is scaled to the median total.")


def _noting_dominance(features: Features) -> Features:
    variances = features.values.var(axis=0)
    if len(variances) < 3 or variances.max() <= _DOMINANT_SHARE * variances.sum():
        return features
    note = (
        f"{features.columns[variances.argmax()]!r} holds {variances.max() / variances.sum():.0%} "
        "of the variance, so it all but decides the distances; --zscore weighs features equally."
    )
    return _changed(features, features.values, note)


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


def _standardised(features: Features, basis: slice) -> Features:
    shifted = features.values - np.nanmin(features.values[basis], axis=0)
    centred = shifted - np.nanmean(shifted[basis], axis=0)
    degrees = np.maximum((~np.isnan(centred[basis])).sum(axis=0) - 1, 1)
    spread = np.sqrt(np.nansum(centred[basis] ** 2, axis=0) / degrees)
    note = "Each feature is scaled to mean 0 and standard deviation 1."
    return _changed(features, centred / np.where(spread > 0, spread, 1), note)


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
