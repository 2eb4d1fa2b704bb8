"""A second guard against false links: the sequence itself, shuffled in short windows.

Two sequences whose stretches of similar composition come in the same order score well above their
reversals. Shuffling within windows keeps that order, and removes kinship.
"""

import numpy as np

from dendrolab.align.blocks import Aligner
from dendrolab.align.scoring import Encoded, local_scheme
from dendrolab.core.arrays import Ints
from dendrolab.core.sequences import Sequences

_WINDOW, _SHUFFLES = 20, 32
# In standard deviations. The best local alignment of a shuffle gets this far once in a hundred.
_CONVINCING = 3.1


def beats_shuffles(sequences: Sequences, item: int, partners: Ints) -> bool:
    """Whether the item's scores with its partners are well above those of its shuffles."""
    scheme = local_scheme(sequences.alphabet)
    codes, starts = scheme.letters.encode([sequences.residues[i] for i in (*partners, item)])
    own = codes[starts[-2] :]
    keys = np.arange(len(own)) // _WINDOW + np.random.default_rng(0).random(
        (_SHUFFLES - 1, len(own))
    )
    everything = Encoded(
        np.append(codes, own[np.argsort(keys, axis=1)]),
        np.append(starts, starts[-1] + len(own) * np.arange(1, _SHUFFLES)),
    )
    queries, subjects = np.split(np.arange(len(partners) + _SHUFFLES), [len(partners)])
    real, *shuffled = Aligner(scheme, everything).block(queries, subjects).sum(axis=0)
    return bool(real > np.mean(shuffled) + _CONVINCING * np.std(shuffled, ddof=1))
