"""The chance that a name is right, learned rank by rank from the reference alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.taxonomy.batches import map_batches
from dendrolab.taxonomy.calls import Calls
from dendrolab.taxonomy.index import Packed, pack
from dendrolab.taxonomy.indexed import Indexed
from dendrolab.taxonomy.kinship import guarded_ranks, least_kinship
from dendrolab.taxonomy.probes import PROBES_PER_RECORD, Probe, draw_outsiders, draw_probes
from dendrolab.taxonomy.proposals import Proposals, propose
from dendrolab.taxonomy.regression import Regression, fit_regression

_UNDER_EVEN = 0.499
_SURE_GENUS = 0.9


class Calibration(NamedTuple):
    """A regression for each rank, and the limits beyond which nothing is proposed.

    `least_kinship` is by guarded rank. `furthest[rank]` is the greatest remoteness at which a
    probe was named rightly: a reference of one genus has no wrong genus to learn from.
    """

    regressions: tuple[Regression, ...]
    least_kinship: dict[int, float]
    furthest: Floats


def calibrate(indexed: Indexed, *, seed: int, threads: int | None = None) -> Calibration:
    from threadpoolctl import threadpool_limits

    def examine(probes: Sequence[Probe]) -> Proposals:
        def batch(some: Sequence[Probe]) -> Proposals:
            hidden = np.array([probe.hidden for probe in some])
            return propose(pack([probe.residues for probe in some]), indexed, hidden)

        return Proposals(*map_batches(batch, probes, threads=threads))

    random = np.random.default_rng(seed)
    probes = draw_probes(indexed, random)
    least = {}
    for rank in guarded_ranks(indexed):
        outsiders = examine(draw_outsiders(indexed, rank, random))
        # A record without a name there may well be of the hidden taxon.
        apart = indexed.named[outsiders.records, rank] | (outsiders.strands == 0)
        least[rank] = least_kinship(outsiders.kinship[apart, rank])
    proposals = examine(probes)
    # A name for a probe that has none counts as wrong: nothing shows that it is right.
    right = indexed.taxa[proposals.records] == indexed.taxa[[probe.source for probe in probes]]
    called = (proposals.strands != 0)[:, None] & indexed.named[proposals.records]
    weights = np.array([[probe.weight] for probe in probes]) * called
    # A record that is asked about several times is still one example.
    weights *= np.clip(len(indexed.reference) / len(probes), 1 / PROBES_PER_RECORD, 1)
    # Threads would only spin on so small a problem, and change its rounding.
    with threadpool_limits(1):
        by_rank = proposals.features.transpose(1, 0, 2), right.T, weights.T
        regressions = tuple(map(fit_regression, *by_rank))
    furthest = [proposals.remoteness[fit].max(axis=0, initial=0) for fit in (right & called).T]
    return Calibration(regressions, least, np.array(furthest))


def calibrated(queries: Packed, indexed: Indexed, calibration: Calibration) -> Calls:
    proposals = propose(queries, indexed)
    chances = np.transpose(
        [
            regression.chance(proposals.features[:, rank])
            for rank, regression in enumerate(calibration.regressions)
        ]
    )
    # A rank without a name makes no claim, so it must not sway the others.
    named = indexed.named[proposals.records]
    from_above = np.minimum.accumulate(np.where(named, chances, 1), axis=1)
    from_below = np.maximum.accumulate((chances * named)[:, ::-1], axis=1)[:, ::-1]
    within_reach = (proposals.remoteness[:, None] <= calibration.furthest).all(axis=2)
    ceilings = np.where(named, _tie_ceilings(proposals, indexed) * within_reach, 1)
    ceilings *= _related(proposals, calibration.least_kinship, chances * named, indexed)
    confidence = np.minimum((from_above + from_below) / 2, np.minimum.accumulate(ceilings, axis=1))
    return Calls(proposals.records, confidence.round(3), proposals.strands)


def _tie_ceilings(proposals: Proposals, indexed: Indexed) -> Floats:
    """The most that can be said for a taxon whose records match no better than another's."""
    shares = proposals.share_of_tie
    open_question = shares <= 0.5
    # How many records a species has says how often it was sequenced, not which one a query is.
    open_question[:, indexed.species_rank :] = shares[:, indexed.species_rank :] < 1
    return np.where(open_question, np.minimum(shares, _UNDER_EVEN), shares)


def _related(
    proposals: Proposals, least: dict[int, float], chances: Floats, indexed: Indexed
) -> Mask:
    """The ranks at which each query shows more than a conserved region in common with its taxon."""
    ranks = indexed.reference.ranks
    in_a_genus = np.zeros(len(chances), dtype=bool)
    if "genus" in ranks and ranks.index("genus") not in least:
        in_a_genus = chances[:, ranks.index("genus")] > _SURE_GENUS
    related = np.ones(chances.shape, dtype=bool)
    related[proposals.strands == 0] = False
    for rank, kinship in least.items():
        # A clear genus needs less from the other records. It needs some, as it may be misfiled.
        needed = np.where(in_a_genus, 0, kinship)
        # Above the first guarded rank there is one taxon, and no other sign of being outside it.
        related[:, 0 if rank == min(least) else rank] &= proposals.kinship[:, rank] > needed
    return np.logical_and.accumulate(related, axis=1)
