"""Many protein families of known membership, as a set of proteomes has."""

import numpy as np

from dendrolab.core.sequences import Sequences

_LETTERS = np.frombuffer(b"ARNDCQEGHILKMFPSTWYV", dtype=np.uint8)
_PER_MILLE = [83, 55, 41, 55, 14, 39, 67, 71, 23, 59, 97, 58, 24, 39, 47, 66, 53, 11, 29, 69]
_POOL = np.repeat(_LETTERS, _PER_MILLE)


def simulate_families(count, *, divergence=0.3, mean_size=8, length=200, seed=0):
    """Shuffled sequences and their families. A member has an indel, and up to `divergence` of its
    ancestor's residues replaced."""
    random = np.random.default_rng(seed)
    residues, labels = [], []
    while len(residues) < count:
        ancestor, family = (
            random.choice(_POOL, 60 + int(random.gamma(2, length / 2 - 30))),
            len(labels),
        )
        for _ in range(min(random.geometric(1 / mean_size), count - len(residues))):
            changed = random.random(len(ancestor)) < divergence * random.uniform(0.5, 1)
            member = np.where(changed, random.choice(_POOL, len(ancestor)), ancestor).tobytes()
            cut = random.integers(len(member))
            residues.append((member[:cut] + member[cut + random.integers(4) :]).decode())
            labels.append(family)
    order = random.permutation(count)
    ids = [f"p{number}" for number in range(count)]
    return Sequences(ids, [residues[item] for item in order]), np.array(labels)[order]
