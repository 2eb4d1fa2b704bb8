"""Practice queries, made from the reference itself, whose right answers are known."""

from typing import NamedTuple

import numpy as np

from dendrolab.taxonomy.bitcounts import Bits, row_of
from dendrolab.taxonomy.indexed import Indexed
from dendrolab.taxonomy.reads import simulate_read

FEWEST_PROBES, MOST_PROBES, PROBES_PER_RECORD = 2000, 8000, 4

# Most probes leave out their own record. A few keep it, as some queries are in the reference.
# A few leave out a whole taxon: they show what a remote query looks like, and weigh little so
# as not to make such queries seem common.
_KEPT_SHARE, _REMOTE_SHARE, _REMOTE_WEIGHT = 0.05, 0.1, 0.15
_READ_SHARE, _FRAGMENT_SHARE, _SHORTEST_FRAGMENT = 0.3, 0.25, 100


class Probe(NamedTuple):
    """A query made from record `source`, which must not find the `hidden` records."""

    residues: str
    source: int
    hidden: slice
    weight: float


def draw_probes(indexed: Indexed, *, seed: int) -> list[Probe]:
    random, records = np.random.default_rng(seed), len(indexed.reference)
    count = min(max(PROBES_PER_RECORD * records, FEWEST_PROBES), MOST_PROBES)
    return [
        Probe(
            _degrade(indexed.reference.residues[source], random),
            source,
            *_hide(indexed, source, random),
        )
        for source in np.resize(random.permutation(records), count).tolist()
    ]


def allowed_records(probe: Probe, records: int) -> Bits:
    allowed = np.ones(records, dtype=bool)
    allowed[probe.hidden] = False
    return row_of(allowed)


def _degrade(residues: str, random: np.random.Generator) -> str:
    """The whole sequence, a read with errors, or a clean fragment."""
    kind = random.random()
    if kind < _READ_SHARE:
        return simulate_read(residues, random)
    if kind < _READ_SHARE + _FRAGMENT_SHARE and len(residues) > _SHORTEST_FRAGMENT:
        length = int(_SHORTEST_FRAGMENT * (len(residues) / _SHORTEST_FRAGMENT) ** random.random())
        start = random.integers(len(residues) - length + 1)
        return residues[start : start + length]
    return residues


def _hide(indexed: Indexed, source: int, random: np.random.Generator) -> tuple[slice, float]:
    kind = random.random()
    if kind < _KEPT_SHARE:
        return slice(0), 1.0
    if kind < _KEPT_SHARE + _REMOTE_SHARE:
        taxa = indexed.taxa[:, random.integers(indexed.taxa.shape[1])]
        members = np.flatnonzero(taxa == taxa[source])
        return slice(members[0], members[-1] + 1), _REMOTE_WEIGHT
    return slice(source, source + 1), 1.0
