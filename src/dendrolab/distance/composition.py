"""Scores discounted for biased composition.

Two sequences that are rich in the same few letters, such as histones or membrane proteins, align
well even when shuffled. Their scores are worth fewer bits, in proportion to Karlin and Altschul's
lambda for their own letter frequencies.
"""

import numpy as np

from dendrolab.align.scoring import local_scheme
from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import pair_index
from dendrolab.core.sequences import Sequences
from dendrolab.parallel import kernel

# Lambda without gaps at the usual frequencies, for BLOSUM62 and for +2/-3.
_USUAL_LAMBDA = {"protein": 0.3176, "dna": 0.634}
# Ordinary pairs have a lambda down to this share of the usual one, and keep their score.
_ORDINARY = 0.8


def discount_composition(bits: Floats, sequences: Sequences) -> None:
    """Scale down, in place, the condensed bit scores of pairs that share a bias."""
    scheme = local_scheme(sequences.alphabet)
    encoded = scheme.letters.encode(sequences.residues)
    letters = int(encoded.codes.max(initial=0)) + 1
    rows = np.split(encoded.codes, encoded.starts[1:-1])
    shares = np.array([np.bincount(row, minlength=letters) / max(len(row), 1) for row in rows])
    matrix, usual = scheme.matrix[:letters, :letters], _USUAL_LAMBDA[sequences.alphabet]
    # einsum, unlike a matrix product, rounds alike on any number of threads.
    means, odds = (
        np.einsum("ia,ab->ib", shares, table).astype(np.float32)
        for table in (usual * matrix, np.exp(usual * matrix))
    )
    columns = np.ascontiguousarray(shares.T, dtype=np.float32)
    _discount(bits, columns, means, odds, -np.log2(scheme.constant))


@kernel
def _discount(bits: Floats, shares: Floats, means: Floats, odds: Floats, base: float) -> None:
    """Lambda is the root of log(E[exp(lambda * score)]) / lambda, which is nearly a line."""
    letters, items = shares.shape
    for first in range(items - 1):
        count = items - first - 1
        mean, odd = np.zeros(count, dtype=np.float32), np.zeros(count, dtype=np.float32)
        for letter in range(letters):
            later = shares[letter, first + 1 :]
            own_mean, own_odds = means[first, letter], odds[first, letter]
            for second in range(count):
                mean[second] += own_mean * later[second]
                odd[second] += own_odds * later[second]
        row = bits[pair_index(items, first, first + 1) :]
        for second in range(count):
            if odd[second] > 1 and row[second] > base:
                ratio = -mean[second] / (np.log(odd[second]) - mean[second] + 1e-9)
                row[second] = base + (row[second] - base) * min(max(ratio / _ORDINARY, 0.0), 1.0)
