from itertools import islice

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st

from dendrolab import Sequences
from dendrolab.align import identity
from dendrolab.align.identity import PairAligner

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


def relatives(letters, length, change, seed):
    """A sequence, and a part of it with substitutions, deletions and insertions."""
    random = np.random.default_rng(seed)
    one = random.choice(list(letters), length)
    other = np.where(random.random(length) < change, random.choice(list(letters), length), one)
    other = other.repeat(random.choice([0, 1, 4], length, p=[0.02, 0.97, 0.01]))
    return "".join(one), "".join(other[length // 10 :])


def counts(pair, alphabet="protein"):
    found = PairAligner(Sequences(("a", "b"), pair, alphabet)).overlaps([(0, 1)])
    return found.matches[0], found.columns[0], *found.spans[0]


@given(st.integers(20, 120), st.floats(0, 0.6), st.integers(0, 999))
def test_the_counts_are_those_of_a_best_alignment_by_biopython(length, change, seed):
    pair = relatives(AMINO_ACIDS, length, change, seed)
    aligner = PairwiseAligner(mode="local", open_gap_score=-12, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    assert counts(pair) in {
        (best.counts().identities, best.length, *np.ptp(best.coordinates, axis=1))
        for best in islice(aligner.align(*pair), 500)
    }


@pytest.mark.parametrize(
    ("alphabet", "letters", "change"), [("dna", "ACGT", 0.15), ("protein", AMINO_ACIDS, 0.5)]
)
def test_a_band_finds_the_exact_alignment_of_long_relatives(alphabet, letters, change, monkeypatch):
    one, other = relatives(letters, 3000, change, 0)
    pair = (one, reverse_complement(other) if alphabet == "dna" else other)
    banded = counts(pair, alphabet)
    monkeypatch.setattr(identity, "EXACT_CELLS", np.inf)
    assert banded == counts(pair, alphabet)
    assert banded[2] > 2600
