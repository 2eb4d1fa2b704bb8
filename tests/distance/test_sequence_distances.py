"""Whole-sequence distances against RapidFuzz, Biopython, SciPy and plain sets."""

from itertools import combinations

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from scipy.spatial.distance import pdist, squareform

from dendrolab import Sequences, read_fasta
from dendrolab.distance.registry import SEQUENCE_METRICS
from dendrolab.distance.sequences import sequence_dissimilarity
from dendrolab.errors import InputError
from support import public_data

IUPAC = "ACGTRYSWKMBDHVN"


def measure(rows, metric, alphabet="dna", **options):
    sequences = Sequences(
        tuple(f"s{number}" for number in range(len(rows))),
        tuple(row.replace("-", "") for row in rows),
        alphabet,
        aligned=tuple(rows) if len(set(map(len, rows))) == 1 else (),
    )
    return sequence_dissimilarity(sequences, metric, **options)


def distances(*arguments, **options):
    return measure(*arguments, **options).values.tolist()


def levenshtein(rows, mismatch=1, gap=2):
    pairs = combinations(rows, 2)
    return [Levenshtein.distance(a, b, weights=(gap, gap, mismatch)) for a, b in pairs]


def bases(numbers):
    return np.frombuffer(b"ACGT", dtype=np.uint8)[numbers % 4].tobytes().decode()


def sets_of(letters, longest=30):
    return st.lists(st.text(letters, max_size=longest), min_size=2, max_size=20)


@given(sets_of("ACGT"), st.integers(1, 7), st.integers(1, 3))
def test_edit_distance_with_any_costs(rows, mismatch, gap):
    assert distances(rows, "edit", mismatch=mismatch, gap=gap) == levenshtein(rows, mismatch, gap)


@given(sets_of("ACUXWOJ"), st.integers(1, 2))
def test_edit_distance_of_proteins(rows, gap):
    assert distances(rows, "edit", "protein", gap=gap) == levenshtein(rows, gap=gap)


@pytest.mark.parametrize("count", [3, 20])
def test_edit_distances_past_16_bits(count):
    rng = np.random.default_rng(0)
    rows = [bases(rng.integers(4, size=600 + 9 * number)) for number in range(count)]
    assert distances(rows, "edit", mismatch=99, gap=100) == levenshtein(rows, 99, 100)


def test_fractional_costs_and_normalising():
    rows = ["GATTACA", "GCTTA", "GATTACATT"]
    assert distances(rows, "edit", mismatch=0.3, gap=1.5) == [3.3, 3, 6.3]
    assert distances(rows, "edit-normalised") == [5 / 7, 4 / 9, 9 / 9]


@given(sets_of(IUPAC), st.integers(1, 2))
def test_ambiguity_codes_match_the_bases_they_stand_for(rows, gap):
    costs = substitution_matrices.Array(IUPAC, dims=2)
    for a, b in combinations(IUPAC, 2):
        overlap = set(ambiguous_dna_values[a]) & set(ambiguous_dna_values[b])
        costs[a, b] = costs[b, a] = 0 if overlap else -1
    aligner = PairwiseAligner(mode="global", substitution_matrix=costs, gap_score=-gap)
    assert distances(rows, "edit", gap=gap) == [
        -aligner.score(a, b) if a and b else gap * len(a + b) for a, b in combinations(rows, 2)
    ]


@pytest.mark.slow
def test_all_distances_between_the_311_genes():
    genes = read_fasta(public_data("dna/hg16.311.putative.cds.fa"))
    values = sequence_dissimilarity(genes, "edit").values
    assert squareform(values)[[0, 0, 1], [1, 2, 2]].tolist() == [238, 229, 219]
    assert values.tolist() == levenshtein(genes.residues)


@pytest.mark.parametrize(("alphabet", "letters"), [("dna", "ACGT-"), ("protein", "AWYZUX-")])
def test_hamming_equals_scipy(alphabet, letters):
    cells = np.random.default_rng(1).integers(len(letters), size=(150, 301))
    rows = ["".join(letters[cell] for cell in row) for row in cells]
    assert distances(rows, "hamming", alphabet) == np.rint(pdist(cells, "hamming") * 301).tolist()


def test_gaps_and_ambiguity_in_columns():
    rows = ["ACGTAC-A", "ATRYN--A", "------C-"]
    assert distances(rows, "hamming") == [2, 8, 7]
    shares = measure(rows, "p-distance")
    assert shares.values.tolist() == [1 / 3, 1, 1]
    assert "no column in common (2)" in shares.notes[0]
    assert distances(["MKXTA-", "MRWTB-"], "p-distance", "protein") == [1 / 3]


@given(sets_of("ACGTACGTN", 60), st.sampled_from([1, 2, 5, 31]))
def test_kmer_distance_equals_its_formula(rows, k):
    def words(row):
        found = (row[start : start + k] for start in range(len(row) - k + 1))
        return {min(word, reverse_complement(word)) for word in found if "N" not in word}

    def formula(a, b):
        fewer, more = sorted((len(words(a)), len(words(b))))
        return 1 - (len(words(a) & words(b)) / max(fewer + (fewer < more), 1)) ** (1 / k)

    for a, b in combinations(rows, 2):
        assert distances([a, b], "kmer", kmer=k) == pytest.approx([0 if a == b else formula(a, b)])


def test_kmer_distance_estimates_the_divergence_of_genomes():
    rng = np.random.default_rng(2)
    genome = rng.integers(4, size=2_000_000)
    mutated = genome + (rng.random(len(genome)) < 0.03) * rng.integers(1, 4, len(genome))
    half = genome[:1_000_000]
    rows = [bases(genome), reverse_complement(bases(genome)), bases(mutated), bases(half)]
    result = measure(rows, "kmer")
    assert result.values[0] == 0
    assert result.values[1:3] == pytest.approx([0.03, 0], abs=0.001)
    assert result.values[2] > 0
    assert "15 bases" in result.notes[0]
    assert "estimated" in result.notes[1]


@pytest.mark.parametrize("metric", SEQUENCE_METRICS)
def test_identical_sequences_are_at_zero(metric):
    assert distances(["GATTACA"] * 3, metric) == [0, 0, 0]


@pytest.mark.parametrize(
    ("rows", "metric", "options", "message"),
    [
        (["ACGT", "ACG"], "hamming", {}, "s0 has 4 columns and s1 has 3"),
        (["ACGT", "ACG"], "edit", {"gap": 0}, "must be above 0"),
        (["ACGT", "ACG"], "edit", {"mismatch": 0.3333}, "round them"),
        (["ACGT", "ACG"], "kmer", {"kmer": 40}, "from 1 to 31"),
        (["ACGT", "ACG"], "kmer", {"alphabet": "protein"}, "for DNA and RNA"),
        (["ACGT", "ACE"], "kmer", {}, "sequence s1: 'E'"),
        (["ACGT", "ACG"], "jaccard", {}, "choose from edit"),
        (["ACGT"], "edit", {}, "at least two"),
    ],
)
def test_bad_requests_name_the_cause(rows, metric, options, message):
    with pytest.raises(InputError, match=message):
        measure(rows, metric, **options)
