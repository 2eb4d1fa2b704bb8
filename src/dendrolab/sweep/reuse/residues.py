"""The residues that set a group apart from its nearest relatives."""

import numpy as np

from dendrolab.align.identity import PairAligner
from dendrolab.align.multiple import GAP, Consensus, commonest, letters_of
from dendrolab.core.sequences import Sequences

COLUMNS = (
    *("column", "position", "residue", "share"),
    *("share_in_others", "commonest_in_others", "others_aligned"),
)
_CONSERVED, _RARE, _ALIGNED = 0.9, 0.1, 0.5


def telling_residues(
    group: Sequences, representative: int, consensus: Consensus, others: Sequences
) -> list[list[object]]:
    """A row of `COLUMNS` for each residue that nearly all of the group has, and few `others`.

    `position` counts along the representative, and is empty where that has a gap.
    """
    if not len(others):
        return []
    together = Sequences(("", *others.ids), (consensus.text, *others.residues), group.alphabet)
    aligner = PairAligner(together)
    facing = letters_of([aligner.facing(other, 0) for other in range(1, len(together))])
    # Unrelated sequences align over a short stretch only.
    facing = facing[(facing != GAP).mean(axis=1) >= _ALIGNED]
    if len(facing) < 2:
        return []
    aligned = (facing != GAP).sum(axis=0)
    shares = (facing == consensus.letters).sum(axis=0) / np.maximum(aligned, 1)
    rivals, _ = commonest(facing)
    is_residue = letters_of([group.aligned[representative]])[0] != GAP
    positions = np.cumsum(is_residue) * is_residue
    telling = (consensus.shares >= _CONSERVED) & (shares <= _RARE)
    return [
        [
            consensus.columns[at] + 1,
            positions[consensus.columns[at]] or None,
            consensus.letters[at],
            round(consensus.shares[at], 3),
            round(shares[at], 3),
            rivals[at],
            aligned[at],
        ]
        for at in np.flatnonzero(telling & (aligned >= _ALIGNED * len(facing)))
    ]
