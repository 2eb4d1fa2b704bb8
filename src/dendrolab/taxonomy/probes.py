"""Practice queries, made from the reference itself, whose right answers are known."""

from typing import NamedTuple

import numpy as np

from dendrolab.taxonomy.indexed import Indexed
from dendrolab.taxonomy.reads import simulate_read

FEWEST_PROBES, MOST_PROBES, PROBES_PER_RECORD = 2000, 11_000, 3
OUTSIDERS = 400

# Most probes leave out their own record. A few keep it, as some queries are in the reference.
# A few leave out a whole taxon: they show what a remote query looks like, and weigh little so
# as not to make such queries seem common.
_KEPT_SHARE, _KEPT_WEIGHT = 0.03, 0.25
_REMOTE_SHARE, _REMOTE_WEIGHT = 0.05, 0.1
_READ_SHARE, _FRAGMENT_SHARE, _SHORTEST_FRAGMENT = 0.2, 0.2, 100


class Probe(NamedTuple):
    """A query made from record `source`. It must not find the records in the range `hidden`."""

    residues: str
    source: int
    hidden: tuple[int, int]
    weight: float


def draw_probes(indexed: Indexed, random: np.random.Generator) -> list[Probe]:
    records = len(indexed.reference)
    count = min(max(PROBES_PER_RECORD * records, FEWEST_PROBES), MOST_PROBES)
    return [
        Probe(
            _degrade(indexed.reference.residues[source], random),
            source,
            *_hide(indexed, source, random),
        )
        for source in np.resize(random.permutation(records), count).tolist()
    ]


def draw_outsiders(indexed: Indexed, rank: int, random: np.random.Generator) -> list[Probe]:
    """Probes whose whole taxon of that rank is hidden. Large taxa give only somewhat more."""
    taxa = indexed.taxa[:, rank]
    chances = indexed.named[:, rank] / np.sqrt(np.bincount(taxa)[taxa])
    return [
        Probe(
            _degrade(indexed.reference.residues[source], random),
            source,
            _relatives(indexed, source, rank),
            0,
        )
        for source in random.choice(len(taxa), OUTSIDERS, p=chances / chances.sum()).tolist()
    ]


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


def _hide(
    indexed: Indexed, source: int, random: np.random.Generator
) -> tuple[tuple[int, int], float]:
    kind = random.random()
    if kind < _KEPT_SHARE:
        return (0, 0), _KEPT_WEIGHT
    if kind < _KEPT_SHARE + _REMOTE_SHARE:
        rank = int(random.integers(indexed.taxa.shape[1]))
        return _relatives(indexed, source, rank), _REMOTE_WEIGHT
    return (source, source + 1), 1.0


def _relatives(indexed: Indexed, source: int, rank: int) -> tuple[int, int]:
    taxa = indexed.by_rank.numbers[rank]
    return int(taxa.searchsorted(taxa[source])), int(taxa.searchsorted(taxa[source], "right"))
