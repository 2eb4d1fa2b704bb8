"""Logistic regression on features and their products."""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Mask

_PENALTY = 5.0
_PRODUCT_SCALE = 0.15  # Holds products of features back more than the features themselves.
_MOST_STEPS, _CONVERGED = 30, 0.01
_NEGLIGIBLE_CURVATURE = 3e-4


class Scale(NamedTuple):
    """The range, mean and spread of each feature among the examples."""

    low: Floats
    high: Floats
    mean: Floats
    spread: Floats

    def standardise(self, features: Floats) -> Floats:
        """With a 1 in front, so that products give every term. Nothing is extrapolated."""
        plain = (np.clip(features, self.low, self.high) - self.mean) / self.spread
        return np.column_stack([np.ones(len(plain)), plain])


class Regression(NamedTuple):
    """The log-odds are a quadratic form in the standardised features."""

    scale: Scale
    coefficients: Floats

    def chance(self, features: Floats) -> Floats:
        plain = self.scale.standardise(features)
        # A matrix product would round differently with a query's place in its batch.
        return _logistic(np.einsum("qi,ij,qj->q", plain, self.coefficients, plain))


def fit_regression(features: Floats, right: Mask, weights: Floats) -> Regression:
    """By Newton's method: importing scikit-learn would take longer than all the fits do."""
    spread = np.maximum(features.std(axis=0), 0.1)
    scale = Scale(features.min(axis=0), features.max(axis=0), features.mean(axis=0), spread)
    # Half an average example of each outcome gives a rank with one taxon, or none, an answer too.
    used = weights > 0
    plain = scale.standardise(np.vstack([features[used], scale.mean, scale.mean]))
    outcomes, weights = np.append(right[used], [0, 1]), np.append(weights[used], [0.5, 0.5])
    first, second = np.triu_indices(plain.shape[1])
    penalties = np.where(first == 0, _PENALTY * (second > 0), _PENALTY / _PRODUCT_SCALE**2)

    def log_odds(form: Floats) -> Floats:
        values: Floats = np.einsum("qi,qi->q", plain @ form, plain)
        return values

    def loss(form: Floats) -> float:
        odds = log_odds(form)
        misfit = weights @ (np.logaddexp(0, odds) - outcomes * odds)
        return float(misfit + penalties @ form[first, second] ** 2 / 2)

    # The curvature only steers, so it can be rough: single precision, and the unsure examples.
    rough = plain.T.astype(np.float32)
    terms = np.ascontiguousarray((rough[first] * rough[second]).T)
    form, step = np.zeros((2, plain.shape[1], plain.shape[1]))
    form[0, 0] = np.log((weights @ outcomes) / (weights @ (1 - outcomes)))
    for _ in range(_MOST_STEPS):
        chances = _logistic(log_odds(form))
        pull = (plain.T * (weights * (outcomes - chances))) @ plain
        slope = pull[first, second] - penalties * form[first, second]
        curvature = weights * chances * (1 - chances)
        unsure = curvature > min(_NEGLIGIBLE_CURVATURE, curvature.mean())
        rows = terms[unsure] * np.sqrt(curvature[unsure, None], dtype=np.float32)
        step[first, second] = np.linalg.solve(rows.T @ rows + np.diag(penalties + 1e-6), slope)
        if slope @ step[first, second] < _CONVERGED:
            break
        before = loss(form)
        while loss(form + step) > before:
            step /= 2
        form += step
    return Regression(scale, form)


def _logistic(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances
