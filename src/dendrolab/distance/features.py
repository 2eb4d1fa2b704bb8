"""Dissimilarities between the rows of a feature table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.distance.pairwise import DIFFERENCES, MISMATCHES, SQUARES, pair_sums
from dendrolab.errors import InputError, name_some, unknown_choice

DOUBLE_PRECISION_ITEMS = 10_000
"""Larger tables get 32-bit distances, in half the memory."""

_DOMINANT_SHARE = 0.75
_RAW_COUNTS = (
    "The values look like raw counts, where depth and the largest values would decide the groups; "
    "use --log, with --normalise if the items are samples."
)


@dataclass(frozen=True)
class FeatureMetric:
    """`finish` turns the sum of `term` and the number of features into a distance.

    A metric with a `profile` compares the directions of the rows' profiles, not the rows.
    """

    term: int
    finish: Callable[[Floats, int], Floats]
    profile: Callable[[Floats], Floats] | None = None


def _centred(values: Floats) -> Floats:
    # Subtracting a value first leaves a constant row at exactly 0.
    shifted = values - values[:, :1]
    centred: Floats = shifted - shifted.mean(axis=1, keepdims=True)
    return centred


def _centred_ranks(values: Floats) -> Floats:
    """Tied values share their mean rank. (Importing `scipy.stats` takes longer than this.)"""
    ranks = np.empty(values.shape)
    for rank, row in zip(ranks, values, strict=True):
        _, places, counts = np.unique(row, return_inverse=True, return_counts=True)
        rank[:] = (np.cumsum(counts) - counts / 2)[places]
    return _centred(ranks)


def _angular(profile: Callable[[Floats], Floats]) -> FeatureMetric:
    # For unit vectors, 1 - cosine is half the squared distance, which is exact for duplicates.
    return FeatureMetric(SQUARES, lambda sums, _: sums / 2, profile)


FEATURE_METRICS = {
    "euclidean": FeatureMetric(SQUARES, lambda sums, _: np.sqrt(sums)),
    "manhattan": FeatureMetric(DIFFERENCES, lambda sums, _: sums),
    "cosine": _angular(lambda values: values),
    "pearson": _angular(_centred),
    "spearman": _angular(_centred_ranks),
    "hamming": FeatureMetric(MISMATCHES, lambda sums, features: sums / features),
}


def feature_dissimilarity(
    features: Features, metric: str, *, threads: int | None = None
) -> Dissimilarity:
    """Distances between the rows, as SciPy's `pdist` defines them.

    Correlations give 1 - r, and Hamming the share of features that differ. Rows with no direction
    (all zero for cosine, constant for correlations) are at 1 from other rows and at 0 from each
    other, and a note names them. Missing values are refused: see `prepare_features`.
    """
    if metric not in FEATURE_METRICS:
        raise unknown_choice("metric for a feature table", metric, FEATURE_METRICS)
    chosen = FEATURE_METRICS[metric]
    points = metric_coordinates(features, metric)
    values = pair_sums(
        points,
        chosen.term,
        finish=lambda sums: chosen.finish(sums, features.values.shape[1]),
        dtype=np.float64 if len(features) <= DOUBLE_PRECISION_ITEMS else np.float32,
        threads=threads,
    )
    notes = []
    if chosen.profile and points[:, -1].any():
        notes.append(
            f"The {metric} distance is undefined for items whose values do not vary, so these are "
            f"at 1 from the others and 0 from each other: {_some(features.ids, points[:, -1] > 0)}."
        )
    return Dissimilarity(features.ids, values, tuple(notes))


def metric_coordinates(features: Features, metric: str) -> Floats:
    """The rows as the metric sees them: unit vectors for cosine and correlations, else as given."""
    _refuse(features, ~np.isfinite(features.values), "is missing or infinite")
    values = np.asarray(features.values, dtype=np.float64)
    profile = FEATURE_METRICS[metric].profile if metric in FEATURE_METRICS else None
    if profile is None:
        return values
    profiles = profile(values)
    lengths = np.linalg.norm(profiles, axis=1, keepdims=True)
    # One more axis gives rows with no direction one that is at right angles to all the others.
    return np.hstack((profiles / np.where(lengths > 0, lengths, 1), lengths == 0))


def prepare_features(
    features: Features,
    *,
    normalise: bool = False,
    log: bool = False,
    zscore: bool = False,
    top_features: int | None = None,
) -> Features:
    """Even out items' totals, take logs, keep the most variable features, standardise, fill gaps.

    A feature missing for over half of the items is left out, and an item missing over half of the
    features is refused. Any other missing value is copied from the nearest item that has one. Each
    step taken adds a note.

    Raises:
        InputError: for an infinite value, too many missing ones, or a negative one under
            `normalise` or `log`.
    """
    _refuse(features, np.isinf(features.values), "is infinite")
    features = _without_sparse_features(features)
    if normalise:
        features = _with_equal_totals(features)
    elif _looks_like_counts(features) and (not log or len(features) < len(features.columns)):
        features = _changed(features, features.values, _RAW_COUNTS)
    if log:
        _refuse(features, features.values < 0, "is negative, so its log cannot be taken")
        features = _changed(features, np.log2(1 + features.values), "Values are log2(1 + x).")
    if top_features is not None:
        features = _most_variable(features, top_features)
    if zscore:
        features = _standardised(features)
    return _noting_dominance(_filled(features))


def _looks_like_counts(features: Features) -> bool:
    some = np.nan_to_num(features.values[:1000])
    return bool(some.min() == 0 and some.max() >= 1000 and not (some % 1).any())


def _with_equal_totals(features: Features) -> Features:
    _refuse(features, features.values < 0, "is negative, so it cannot be normalised as a count")
    # Means, so that a missing value does not count as 0.
    depths = np.ma.masked_invalid(features.values).mean(axis=1, keepdims=True).filled(0)
    if not depths.any():
        return features
    factors = np.median(depths[depths > 0]) / np.where(depths > 0, depths, 1)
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


def _without_sparse_features(features: Features) -> Features:
    sparse = np.isnan(features.values).mean(axis=0) > 0.5
    if sparse.all():
        raise InputError("no feature has a value for at least half of the items")
    if not sparse.any():
        return features
    names = _some(features.columns, sparse)
    return _keep(features, ~sparse, f"Left out as missing for over half of the items: {names}.")


def _most_variable(features: Features, count: int) -> Features:
    total = len(features.columns)
    if count < 1:
        raise InputError(f"cannot keep {count} features; at least one is needed")
    if count >= total:
        return features
    kept = np.zeros(total, dtype=np.bool_)
    kept[np.argsort(-np.nanvar(features.values, axis=0), kind="stable")[:count]] = True
    return _keep(features, kept, f"Kept the {count:,} most variable of {total:,} features.")


def _standardised(features: Features) -> Features:
    shifted = features.values - np.nanmin(features.values, axis=0)
    centred = shifted - np.nanmean(shifted, axis=0)
    degrees = np.maximum((~np.isnan(centred)).sum(axis=0) - 1, 1)
    spread = np.sqrt(np.nansum(centred**2, axis=0) / degrees)
    note = "Each feature is scaled to mean 0 and standard deviation 1."
    return _changed(features, centred / np.where(spread > 0, spread, 1), note)


def _filled(features: Features) -> Features:
    missing = np.isnan(features.values)
    if not missing.any():
        return features
    if (sparse := missing.mean(axis=1) > 0.5).any():
        names = _some(features.ids, sparse)
        raise InputError(f"over half of the values are missing for {names}; remove or fill them")
    from sklearn import config_context
    from sklearn.impute import KNNImputer

    with config_context(working_memory=64):
        values = KNNImputer(n_neighbors=1).fit_transform(features.values)
    note = (
        f"Missing values ({missing.sum():,}) were copied from the nearest item that has one, for "
        f"{_some(features.ids, missing.sum(axis=1) > 0)}."
    )
    return _changed(features, values, note)


def _changed(features: Features, values: Floats, note: str) -> Features:
    return replace(features, values=values, notes=(*features.notes, note))


def _keep(features: Features, kept: Mask, note: str) -> Features:
    narrowed = _changed(features, features.values[:, kept], note)
    return replace(narrowed, columns=tuple(compress(features.columns, kept)))


def _some(names: tuple[str, ...], chosen: Mask) -> str:
    return name_some(map(repr, compress(names, chosen)))


def _refuse(features: Features, bad: Mask, cause: str) -> None:
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(
            f"the value of {features.columns[column]!r} for {features.ids[row]!r} {cause}"
        )
