"""Scores against Biopython's PairwiseAligner."""

import gzip
import os
import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from dendrolab import Sequences, align_all
from dendrolab.align.all_pairs import align_distinct, score_all, score_between, self_scores
from dendrolab.align.incremental import LONGEST, plan_alignment
from dendrolab.align.shortlist import align_shortlist
from dendrolab.align.tiles import align_tile
from dendrolab.errors import InputError, TooLargeError
from support import public_data

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
BLOSUM62 = substitution_matrices.load("BLOSUM62")
PROTEIN = PairwiseAligner(
    mode="local", substitution_matrix=BLOSUM62, open_gap_score=-12, extend_gap_score=-1
)
DNA = PairwiseAligner(
    mode="local", match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2
)


def expected(residues):
    return [PROTEIN.score(a, b) if a and b else 0 for a, b in combinations(residues, 2)]


def named(residues, alphabet="protein"):
    return Sequences(tuple(f"s{n}" for n in range(len(residues))), tuple(residues), alphabet)


def random_text(rng, length, letters=AMINO_ACIDS):
    return "".join(rng.choice(list(letters), length))


def relative(rng, text, letters=AMINO_ACIDS, edits=6):
    """A copy with some stretches replaced by others of another length."""
    for _ in range(edits):
        at, cut, added = rng.integers(len(text)), rng.integers(12), rng.integers(12)
        text = text[:at] + random_text(rng, added, letters) + text[at + cut :]
    return text


def families(seed, count, size, length, letters=AMINO_ACIDS):
    rng = np.random.default_rng(seed)
    ancestors = [random_text(rng, length, letters) for _ in range(count)]
    return [relative(rng, text, letters) for _ in range(size) for text in ancestors]


@given(st.lists(st.text(AMINO_ACIDS + "BZX*", max_size=40), max_size=25))
def test_any_short_sequences(residues):
    assert align_all(residues).tolist() == expected(residues)


@pytest.mark.parametrize(
    ("count", "size", "length"),
    [(12, 12, 90), (1, 80, 110), (2, 12, 600), (1, 3, 1500)],
    ids=["8 bits then 16", "16 bits at once", "several row tiles", "pair by pair"],
)
def test_families_that_overflow_8_bits(count, size, length):
    residues = families(1, count, size, length)
    scores = align_all(residues)
    assert scores.max() > 255
    assert scores.tolist() == expected(residues)


def test_scores_at_the_edge_of_8_bits():
    rng = np.random.default_rng(2)
    edge = ["W" * 22 + tail for tail in ("AAA", "AAAP", "CA", "CAP", "HG", "HGP")]
    residues = edge + [random_text(rng, 25) for _ in range(120)]
    scores = align_all(residues)
    assert {254, 255, 256} <= set(scores.tolist())
    assert scores.tolist() == expected(residues)


def test_scores_that_overflow_16_bits():
    residues = families(3, 1, 20, 7400, "WWWWCH")
    scores = squareform(align_all([*residues, residues[0]]))
    assert scores[0, 1:].min() > 2**16
    for a, b in [(0, 1), (2, 19), (7, 12), (20, 0)]:
        assert scores[a, b] == PROTEIN.score(residues[a % 20], residues[b])


def test_copies_of_one_giant_among_short_sequences():
    assert align_all(["W" * 7000, "WW", "W" * 7000]).tolist() == [22, 77_000, 22]


def test_a_gap_that_crosses_several_stripes():
    rng = np.random.default_rng(4)
    head, tail = random_text(rng, 80), random_text(rng, 80)
    residues = [head + "P" * 150 + tail, head + tail + "G" * 200]
    assert align_all(residues).tolist() == expected(residues)


def test_real_proteins():
    with gzip.open(public_data("proteins/scop40.faa.gz"), "rt") as handle:
        residues = [str(record.seq) for record in SeqIO.parse(handle, "fasta")][:100]
    assert align_all(residues).tolist() == expected(residues)


@pytest.mark.slow
def test_a_cpu_with_no_wide_vectors(tmp_path):
    residues = families(5, 8, 10, 90)
    script = "import sys, dendrolab; print(*dendrolab.align_all(sys.argv[1:]))"
    env = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script, *residues], env=env)
    assert list(map(int, output.split())) == expected(residues)


def test_case_gaps_and_rare_letters():
    assert align_all(["mk-t a.yUOJw\n", "MKTAYCXXW"]).tolist() == expected(["MKTAYCXXW"] * 2)


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        (["MKT", "", "MK3T"], "sequence 3: '3' at position 3"),
        (["MKé", "MKT"], "sequence 1: 'é'"),
        (named(["ACGT", "ACET"], "dna"), "sequence s1: 'E' at position 3 is not a nucleotide"),
        ("MKTAYIAK", "a list of sequences"),
    ],
)
def test_bad_input_is_named(sequences, message):
    with pytest.raises(InputError, match=message):
        align_all(sequences)


def test_a_chromosome_is_refused():
    with pytest.raises(TooLargeError, match="s1 has 1,000,001 residues"):
        score_all(named(["ACGT", "A" * (LONGEST + 1)], "dna"))


def test_too_many_sequences_are_refused_before_the_work():
    with pytest.raises(TooLargeError, match="300,000 items"):
        align_all(["MKT"] * 300_000)


def test_bit_scores_self_scores_and_lengths():
    residues = [*families(6, 2, 3, 60), "XXXXMKXXXXXXXXXXXXWW", "X" * 20]
    scores = score_all(named(residues))

    def bits(raw):
        return [(0.267 * score - np.log(0.041)) / np.log(2) if score else 0 for score in raw]

    assert scores.values.dtype == np.float32
    assert scores.values == pytest.approx(bits(expected(residues)), rel=1e-6)
    assert scores.self_scores == pytest.approx(
        bits(PROTEIN.score(a, a) for a in residues), rel=1e-6
    )
    assert np.array_equal(scores.self_scores, self_scores(named(residues)))
    assert scores.sequences.residues == tuple(residues)
    assert scores.lengths.tolist() == list(map(len, residues))


@pytest.mark.parametrize("size", [1, 25])
def test_dna_is_aligned_on_both_strands(size):
    residues = families(7, 4, size, 160, "ACGT")
    residues[::3] = map(reverse_complement, residues[::3])
    assert align_all(named(residues, "dna")).tolist() == [
        max(DNA.score(a, b), DNA.score(a, reverse_complement(b)))
        for a, b in combinations(residues, 2)
    ]


@pytest.mark.parametrize(("code", "score"), [("A", 2), ("R", 0), ("N", -2), ("Y", -3)])
def test_ambiguity_codes_score_their_mean(code, score):
    pair = ["GATTCCAGGCTTA", f"GATTCC{code}GGCTTA"]
    assert align_all(named(pair, "dna")).tolist() == [24 + score]
    assert align_all(named([pair[0], reverse_complement(pair[1])], "dna")).tolist() == [24 + score]


def test_dna_self_scores_skip_a_run_of_n():
    residues = ["GATTACA", "GATTACA" + "N" * 30 + "CCA", "GATTNACA"]
    raw = [14, 14, 12]
    bits = [(0.625 * score - np.log(0.41)) / np.log(2) for score in raw]
    assert self_scores(named(residues, "dna")) == pytest.approx(bits)


@pytest.mark.parametrize("split", [0, 3, 70])
def test_scores_between_two_sets(split):
    residues = families(8, 6, 12, 70)
    residues += residues[:2]
    square = squareform(score_all(named(residues)).values) + np.diag(self_scores(named(residues)))
    between = score_between(named(residues[:split]), named(residues[split:]))
    assert np.array_equal(between, square[:split, split:])


def test_threads_change_nothing_and_progress_ends_at_the_total():
    residues, steps = families(9, 10, 40, 150), []
    scores = align_all(residues, threads=3, progress=lambda *step: steps.append(step))
    assert np.array_equal(scores, align_all(residues, threads=1))
    assert steps[-1] == (len(steps), len(steps))


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))


def test_tiles_cost_the_same_and_give_the_same_scores():
    sequences = named(families(10, 10, 70, 200))
    plan = plan_alignment(sequences, None, 4)
    costs = [sum(block.cells for block in tile.blocks) for tile in plan.tiles]
    assert len(costs) == 4
    assert max(costs) < 1.1 * min(costs)
    pairs = plan.assemble([align_tile(through_pickle(tile)) for tile in plan.tiles])
    assert np.array_equal(pairs.raw(sequences), align_all(sequences))


def pairs_to_align(plan):
    return sum(
        (block.queries[:, None] > block.subjects).sum() if block.triangle else block.size
        for tile in plan.tiles
        for block in tile.blocks
    )


@pytest.mark.parametrize(("before", "added"), [(90, 5), (4, 91), (95, 0), (3, 92)])
def test_only_new_pairs_are_aligned(before, added):
    residues = families(11, 5, 19, 80)
    known = through_pickle(align_distinct(named(residues[:before])))
    now = named([*residues[:1:-1], residues[2]])
    plan = plan_alignment(now, known, 2)
    assert pairs_to_align(plan) == added * (before - 2) + added * (added - 1) // 2
    assert bool(plan.tiles) == bool(added)
    scores, fresh = plan.assemble(map(align_tile, plan.tiles)).scores(now), score_all(now)
    assert np.array_equal(scores.values, fresh.values)
    assert np.array_equal(scores.self_scores, fresh.self_scores)


def test_protein_scores_are_not_reused_for_dna():
    residues = ["ACGTTGCA", "ACGTAGCA"]
    plan = plan_alignment(named(residues, "dna"), align_distinct(named(residues)))
    assert pairs_to_align(plan) == 1


@pytest.mark.parametrize("count", [0, 2, 37])
def test_a_shortlist_gives_scores_and_differences(count):
    query, *references = families(12, 1, 41, 300, "ACGT")
    codes = np.array(["ACGT".index(base) for base in query + "".join(references)], dtype=np.uint8)
    offsets = np.cumsum([len(query), *map(len, references)])
    chosen = np.random.default_rng(0).permutation(40)[:count]
    scores, differences = align_shortlist(codes[: len(query)], codes, offsets, chosen)
    # A small extra cost for each difference picks the best alignment that has the fewest.
    megablast = PairwiseAligner(
        mode="local", match_score=2, mismatch_score=-4 - 2**-10, gap_score=-5 - 2**-10
    )
    for reference, score, different in zip(chosen, scores, differences, strict=True):
        counts = megablast.align(query, references[reference])[0].counts()
        assert score == 2 * counts.identities - 4 * counts.mismatches - 5 * counts.gaps
        assert different == counts.mismatches + counts.gaps
