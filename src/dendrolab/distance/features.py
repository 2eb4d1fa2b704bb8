"""Dissimilarities between the rows of a feature table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import rows_of
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.identifiers import name_chosen
from dendrolab.distance.pairwise import DIFFERENCES, MISMATCHES, SQUARES, pair_sums
from dendrolab.distance.preparation import logs
from dendrolab.distance.registry import FEATURE_METRICS
from dendrolab.errors import unknown_choice

DOUBLE_PRECISION_ITEMS = 10_000
"""Larger tables get 32-bit distances, in half the memory."""


@dataclass(frozen=True)
class FeatureMetric:
    """`finish` turns the sum of `term` and the number of features into a distance.

    A metric with a `profile` compares the directions of the rows' profiles, not the rows. One with
    `amounts` compares those, and one with a `share` divides by that of the sum and the rows' total.
    """

    term: int
    finish: Callable[[Floats, int], Floats]
    profile: Callable[[Floats], Floats] | None = None
    amounts: Callable[[Features], Floats] | None = None
    share: Callable[[Floats, Floats], Floats] | None = None


def _not_negative(features: Features) -> Floats:
    features.refuse(features.values < 0, "is negative, and this metric compares amounts")
    return features.values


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


EUCLIDEAN = FeatureMetric(SQUARES, lambda sums, _: np.sqrt(sums))
MANHATTAN = FeatureMetric(DIFFERENCES, lambda sums, _: sums)
COSINE = _angular(lambda values: values)
PEARSON = _angular(_centred)
SPEARMAN = _angular(_centred_ranks)
HAMMING = FeatureMetric(MISMATCHES, lambda sums, features: sums / features)
BRAY_CURTIS = replace(MANHATTAN, amounts=_not_negative, share=lambda _, total: total)
JACCARD = replace(
    MANHATTAN,
    amounts=lambda table: 1.0 * (table.values != 0),
    share=lambda differing, total: (total + differing) / 2,
)
AITCHISON = replace(EUCLIDEAN, amounts=lambda table: _centred(logs(table).values))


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
    chosen: FeatureMetric = FEATURE_METRICS[metric].load()
    points = metric_coordinates(features, metric)
    values = pair_sums(
        points,
        chosen.term,
        finish=lambda sums: chosen.finish(sums, features.values.shape[1]),
        dtype=np.float64 if len(features) <= DOUBLE_PRECISION_ITEMS else np.float32,
        threads=threads,
    )
    if chosen.share:
        totals = points.sum(axis=1)
        for item, row in enumerate(rows_of(values, len(points))):
            both = totals[item] + totals[item + 1 :]
            np.divide(row, chosen.share(row, both), out=row, where=both > 0, casting="same_kind")
    notes = []
    if chosen.profile and points[:, -1].any():
        flat = name_chosen(features.ids, points[:, -1] > 0)
        notes.append(
            f"The {metric} distance is undefined for items whose values do not vary, so these are "
            f"at 1 from the others and 0 from each other: {flat}."
        )
    return Dissimilarity(features.ids, values, tuple(notes))


def is_angular(metric: str) -> bool:
    return FEATURE_METRICS[metric].load().profile is not None


def metric_coordinates(features: Features, metric: str) -> Floats:
    """The rows as the metric sees them: unit vectors if it is angular, or else its amounts."""
    features.refuse(~np.isfinite(features.values), "is missing or infinite")
    chosen = FEATURE_METRICS[metric].load() if metric in FEATURE_METRICS else EUCLIDEAN
    values = np.asarray(chosen.amounts(features) if chosen.amounts else features.values, np.float64)
    if chosen.profile is None:
        return values
    profiles = chosen.profile(values)
    lengths = np.linalg.norm(profiles, axis=1, keepdims=True)
    # One more axis gives rows with no direction one that is at right angles to all the others.
    return np.hstack((profiles / np.where(lengths > 0, lengths, 1), lengths == 0))
