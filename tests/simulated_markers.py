"""Made-up marker genes."""

import numpy as np


def random_dna(length, seed):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def mutated(sequence, rate, random):
    bases = np.array(list(sequence))
    changed = random.random(len(bases)) < rate
    bases[changed] = random.choice(list("ACGT"), changed.sum())
    return "".join(bases)
