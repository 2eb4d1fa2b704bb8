"""Divisions within families, by how alike their members are."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.distance.evidence import Evidence
from dendrolab.grouping.clades import Clades
from dendrolab.grouping.families import homology_sums, likeness_sums


class Split(Enum):
    """Why a clade is divided: its sides are barely related, far apart, or explain enough."""

    REMOTE = auto()
    PRONOUNCED = auto()
    MAIN = auto()
    FINE = auto()
    FINEST = auto()


# Sides whose pairs average less evidence than this, in bits, are only remotely related.
_REMOTE_BITS = 4.0
# Likeness across a pronounced split is under this share of that within its sides.
_CONTRAST = 1 / 3
# Any other split must explain this share of its family's variance, on top of what the best split
# of a family with no structure explains, which is about that of so many members.
_VARIANCE_NEEDED = {Split.MAIN: 0.03, Split.FINE: 0.005, Split.FINEST: 0.0}
_NOISE_MEMBERS = 1.75
_ROUNDING = 1e-5


def split_families(
    clades: Clades, evidence: Evidence, families: Ints, splits: Sequence[Split], strictness: float
) -> Iterator[Ints]:
    """Apply the splits one after another, and yield the clusters after each."""
    inside = clades.cut_of(families)
    across, _ = likeness_sums(clades, evidence, inside)
    within = clades.side_totals(per_merge=across)
    explained = _variance_explained(clades.sizes, within, across)
    family = families[clades.leaf_under()]
    variance = np.bincount(family, explained * inside)[family]
    freedom = np.maximum(np.bincount(families)[family] - 1, 1)
    # Likeness within a family spans a far narrower range than evidence between families.
    eagerness = strictness**0.4
    for split in splits:
        if split is Split.REMOTE:
            homology, _ = homology_sums(clades, evidence, inside)
            gains = homology - _REMOTE_BITS * eagerness * clades.sizes.prod(axis=1)
        elif split is Split.PRONOUNCED:
            gains = across - _CONTRAST * eagerness * _usual_likeness(clades.sizes, within)
        else:
            needed = variance * (_VARIANCE_NEEDED[split] + _NOISE_MEMBERS / freedom)
            gains = needed / eagerness - explained + _ROUNDING
        inside = clades.best_cut(gains, inside)
        yield clades.clusters(inside)


def _usual_likeness(sizes: Floats, within: Floats) -> Floats:
    """The likeness that each merge would join if its pairs were like those within its sides."""
    pairs_within = (sizes * (sizes - 1) / 2).sum(axis=1)
    usual = within.sum(axis=1) / np.maximum(pairs_within, 1)
    return np.asarray(usual * sizes.prod(axis=1))


def _variance_explained(sizes: Floats, within: Floats, across: Floats) -> Floats:
    """The sum of squares between each merge's sides, taking likeness as an inner product."""
    squares = 2 * within + sizes
    together = (squares.sum(axis=1) + 2 * across) / sizes.sum(axis=1)
    return np.asarray((squares / sizes).sum(axis=1) - together)
