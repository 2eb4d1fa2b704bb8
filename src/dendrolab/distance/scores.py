"""Dissimilarities from alignment scores. All lie in [0, 1], and a pair with no hit is at 1."""

from contextlib import nullcontext

import numpy as np

from dendrolab.core.condensed import rows_of
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.kinship import Chance
from dendrolab.core.scores import Scores
from dendrolab.distance.comparison import Measured
from dendrolab.distance.kinship import kinship_of, set_identical
from dendrolab.distance.likeness import NEARLY_ALL
from dendrolab.distance.profile import EXACT_UP_TO, profile_distances
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.errors import unknown_choice


def study(scores: Scores) -> Measured:
    """1 - score / the largest score between two different items."""
    largest = float(scores.values.max(initial=0))
    notes: tuple[str, ...] = ()
    if not largest or _best_is_chance(scores, largest):
        # Dividing by a chance score would put two unrelated sequences at 0.
        largest = max(largest, float(scores.own.max()))
        notes = ("No pair beats chance, so the study's metric divides by the best self score.",)
    distances = scores.values / largest
    return np.subtract(1, distances, out=distances), notes


def _best_is_chance(scores: Scores, largest: float) -> bool:
    if scores.lengths is None or not scores.values.size:
        return False
    searched = 2 * np.log2(max(float(scores.lengths.sum()), 1)) - 1
    return bool(largest < searched + Chance().significant(1))


def self_normalised(scores: Scores) -> Measured:
    """1 - score / the geometric mean of the two self scores."""
    shares, roots = scores.values.astype(np.float32), np.sqrt(scores.own).astype(np.float32)
    for item, row in enumerate(rows_of(shares, len(scores))):
        row /= roots[item] * roots[item + 1 :]
    np.subtract(1, shares, out=shares)
    return set_identical(np.clip(shares, 0, 1, out=shares), scores, 0), ()


def evidence(scores: Scores) -> Measured:
    """1 - the root of the likeness. The root tells remote relatives from strangers."""
    kinship = kinship_of(scores)
    roots = np.sqrt(kinship.likeness)
    return np.subtract(1, roots, out=roots), kinship.notes


def profile(scores: Scores) -> Measured:
    """The cosine distance between two items' evidence against every item."""
    kinship = kinship_of(scores)
    notes = kinship.notes
    if len(scores) > EXACT_UP_TO:
        notes += (f"Profiles were projected on {EXACT_UP_TO:,} dimensions (error about 0.02).",)
    distances = profile_distances(kinship)
    return set_identical(np.maximum(distances, 1 - NEARLY_ALL, out=distances), scores, 0), notes


def score_dissimilarity(
    scores: Scores, metric: str, *, threads: int | None = None
) -> Dissimilarity:
    """The dissimilarity that `metric`, a key of `SCORE_METRICS`, makes of the scores."""
    from threadpoolctl import threadpool_limits

    if metric not in SCORE_METRICS:
        raise unknown_choice("metric", metric, SCORE_METRICS)
    # Only the profile multiplies matrices, and setting a limit takes milliseconds.
    with threadpool_limits(threads) if threads and metric == "profile" else nullcontext():
        values, notes = SCORE_METRICS[metric].load()(scores)
    return Dissimilarity(scores.ids, values, notes)
