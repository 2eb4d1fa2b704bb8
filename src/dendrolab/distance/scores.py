"""Dissimilarities from alignment scores. All lie in [0, 1], and a pair with no hit is at 1."""

from contextlib import nullcontext

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import rows_of
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.scores import Scores
from dendrolab.distance.comparison import Measured
from dendrolab.distance.evidence import CHANCE_LIMIT, own_scores, weigh_evidence
from dendrolab.distance.profile import EXACT_UP_TO, profile_distances
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.errors import unknown_choice


def study(scores: Scores) -> Measured:
    """1 - score / the largest score between two different items."""
    largest = float(scores.values.max(initial=0))
    notes: tuple[str, ...] = ()
    if not largest or _best_is_chance(scores, largest):
        # Dividing by a chance score would put two unrelated sequences at 0.
        largest = max(largest, float(own_scores(scores).max()))
        notes = ("No pair beats chance, so the study's metric divides by the best self score.",)
    distances = scores.values / largest
    return np.subtract(1, distances, out=distances), notes


def _best_is_chance(scores: Scores, largest: float) -> bool:
    if scores.lengths is None or not scores.values.size:
        return False
    searched = 2 * np.log2(max(float(scores.lengths.sum()), 1)) - 1
    return bool(largest < searched + CHANCE_LIMIT)


def self_normalised(scores: Scores) -> Measured:
    """1 - score / the geometric mean of the two self scores."""
    return _normalise(scores.values.astype(np.float32), own_scores(scores), scores), ()


def log_evidence(scores: Scores) -> Measured:
    """As "self", on log(1 + bits above chance), which tells remote relatives from strangers."""
    evidence = weigh_evidence(scores)
    weights = np.log1p(evidence.pairs, out=evidence.pairs)
    return _normalise(weights, np.log1p(evidence.own), scores), evidence.notes


def profile(scores: Scores) -> Measured:
    """The cosine distance between two items' evidence against every item."""
    evidence = weigh_evidence(scores)
    notes = evidence.notes
    if len(scores) > EXACT_UP_TO:
        notes += (f"Profiles were projected on {EXACT_UP_TO:,} dimensions (error about 0.02).",)
    return _join_identical(profile_distances(evidence), scores), notes


def _normalise(likeness: Floats, own: Floats, scores: Scores) -> Floats:
    roots = np.sqrt(own).astype(np.float32)
    for item, row in enumerate(rows_of(likeness, len(own))):
        row /= roots[item] * roots[item + 1 :]
    np.subtract(1, likeness, out=likeness)
    return _join_identical(np.clip(likeness, 0, 1, out=likeness), scores)


def _join_identical(distances: Floats, scores: Scores) -> Floats:
    """Put pairs that score as high as both items' self scores at exactly 0, despite rounding."""
    own = (own_scores(scores) * (1 - 1e-6)).astype(scores.values.dtype)
    rows = zip(rows_of(distances, len(own)), rows_of(scores.values, len(own)), strict=True)
    for item, (row, scored) in enumerate(rows):
        row[scored >= np.maximum(own[item], own[item + 1 :])] = 0
    return distances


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
