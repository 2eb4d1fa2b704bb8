"""The chance that a name is right, learned rank by rank from the reference alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.taxonomy.batches import map_batches
from dendrolab.taxonomy.calls import Calls
from dendrolab.taxonomy.index import Packed, pack
from dendrolab.taxonomy.indexed import Indexed
from dendrolab.taxonomy.probes import Probe, allowed_records, draw_probes
from dendrolab.taxonomy.proposals import Proposals, propose

_UNLABELLED_WEIGHT = 0.5  # A name for a probe that has none is likely wrong, but not surely.
_INVERSE_PENALTY = 0.1
_PRODUCT_SCALE = 0.3  # Holds products of features back more than the features themselves.


class Scale(NamedTuple):
    """The range, mean and spread of each feature among the probes."""

    low: Floats
    high: Floats
    mean: Floats
    spread: Floats

    def terms(self, features: Floats) -> Floats:
        """The standardised features and their products; nothing is extrapolated."""
        plain = (np.clip(features, self.low, self.high) - self.mean) / self.spread
        first, second = np.triu_indices(plain.shape[1])
        return np.hstack([plain, _PRODUCT_SCALE * plain[:, first] * plain[:, second]])


class RankModel(NamedTuple):
    """A logistic regression, held as plain numbers so that using it needs only NumPy.

    `furthest` is the greatest remoteness at which a probe was named rightly. Nothing is named
    beyond it: a reference of one genus has no wrong genus to teach the regression with.
    """

    scale: Scale
    coefficients: Floats
    intercept: float
    furthest: Floats

    def chance(self, features: Floats, remoteness: Floats) -> Floats:
        # A matrix product would round differently with a query's place in its batch.
        logits = (self.scale.terms(features) * self.coefficients).sum(axis=1) + self.intercept
        return np.where((remoteness <= self.furthest).all(axis=1), (1 + np.tanh(logits / 2)) / 2, 0)


Calibration = tuple[RankModel, ...]


def calibrate(indexed: Indexed, *, seed: int, threads: int | None = None) -> Calibration:
    def examine(batch: Sequence[Probe]) -> Proposals:
        allowed = np.array([allowed_records(probe, len(indexed.reference)) for probe in batch])
        return propose(pack([probe.residues for probe in batch]), indexed, allowed)

    probes = draw_probes(indexed, seed=seed)
    proposals = Proposals(*map_batches(examine, probes, threads=threads))
    sources = [probe.source for probe in probes]
    right = indexed.taxa[proposals.records] == indexed.taxa[sources]
    proposed = indexed.named[proposals.records] & (proposals.strands != 0)[:, None]
    weights = np.array([[probe.weight] for probe in probes]) * proposed
    weights[~indexed.named[sources]] *= _UNLABELLED_WEIGHT
    return tuple(
        _fit(proposals.features[:, rank], proposals.remoteness, right[:, rank], weights[:, rank])
        for rank in range(right.shape[1])
    )


def _fit(features: Floats, remoteness: Floats, right: Mask, weights: Floats) -> RankModel:
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    spread = np.maximum(features.std(axis=0), 0.1)
    scale = Scale(features.min(axis=0), features.max(axis=0), features.mean(axis=0), spread)
    # Half an average probe of each outcome gives a rank with one taxon, or none, an answer too.
    terms = scale.terms(np.vstack([features, scale.mean, scale.mean]))
    model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky")
    # Threads would only spin on so small a problem, and change its rounding.
    with threadpool_limits(1):
        model.fit(terms, np.append(right, [False, True]), np.append(weights, [0.5, 0.5]))
    furthest = remoteness[right & (weights > 0)].max(axis=0, initial=0)
    return RankModel(scale, model.coef_[0], float(model.intercept_[0]), furthest)


def calibrated(queries: Packed, indexed: Indexed, calibration: Calibration) -> Calls:
    records, strands, features, remoteness = propose(queries, indexed)
    chances = [
        model.chance(features[:, rank], remoteness) for rank, model in enumerate(calibration)
    ]
    # A rank without a name makes no claim, so it must not hold back the ranks below it.
    claims = np.where(indexed.named[records], np.transpose(chances), 1)
    confidence = np.minimum.accumulate(claims, axis=1)
    return Calls(records, confidence.round(3) * (strands != 0)[:, None], strands)
