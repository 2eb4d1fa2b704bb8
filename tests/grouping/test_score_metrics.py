"""Dissimilarities from scores: their definitions, and the cases that trip other tools."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from dendrolab.align.all_pairs import score_all
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.kinship import Chance, Kinship
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance import profile
from dendrolab.distance.kinship import kinship_of
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.errors import InputError

S = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV"
every_metric = pytest.mark.parametrize("metric", SCORE_METRICS)


def scored(residues, alphabet="protein"):
    return score_all(Sequences(numbered_ids(len(residues)), tuple(residues), alphabet))


def test_study_and_self_follow_their_formulas():
    scores = Scores(("a", "b", "c"), np.array([80.0, 40, 0]), np.array([100.0, 400, 100]))
    assert score_dissimilarity(scores, "study").values == pytest.approx([0, 0.5, 1])
    assert score_dissimilarity(scores, "self").values == pytest.approx([0.6, 0.6, 1])


@every_metric
def test_identical_sequences_are_at_zero(metric, proteins):
    assert not score_dissimilarity(scored([S] * 600), metric).values.any()
    among_others = scored([S, S, *(proteins.stranger(60) for _ in range(20))])
    assert score_dissimilarity(among_others, metric).values[0] == 0


@every_metric
def test_sequences_that_hardly_align_are_far_from_all(metric):
    square = squareform(score_dissimilarity(scored([S, "X" * 20, "MK", "Q" * 40]), metric).values)
    assert (square[1, [0, 2, 3]] == 1).all()
    assert square[0, 3] > 0.7


@every_metric
def test_two_strangers_are_far_apart(metric, proteins):
    assert score_dissimilarity(scored([S, proteins.stranger()]), metric).values[0] > 0.6


@every_metric
@pytest.mark.parametrize("own", [None, np.array([142.0, 0, 0, 17.3])])
@pytest.mark.parametrize("best", [0, 0.9, 90, 323.3])
def test_tables_need_neither_self_scores_nor_lengths(metric, own, best):
    scores = Scores(tuple("abcd"), np.array([best, 0, 0, 0, 0, 0], dtype=float), own)
    values = score_dissimilarity(scores, metric).values
    assert (values[1:] == 1).all()
    assert (values[0] < 1) == bool(best) or (own is not None and best < 20)


def test_an_unknown_metric_is_named():
    with pytest.raises(InputError, match="unknown metric 'cosine'"):
        score_dissimilarity(scored([S, S]), "cosine")


@pytest.mark.parametrize("extra", ["", "KKKKNNNNIIL"])
def test_reversed_sequences_predict_the_evidence_of_strangers(proteins, extra):
    plain = [proteins.stranger(n) for n in range(60, 460, 4)]
    proteins.letters += list(extra)
    kinship = kinship_of(scored(plain + [proteins.stranger(n) for n in range(60, 460, 4)]))
    assert kinship.evidence.mean() == pytest.approx(kinship.chance.mean, abs=0.05)
    assert 0.005 < (kinship.evidence > kinship.chance.significant(1)).mean() < 0.02


def test_composition_does_not_distort_closeness(proteins):
    proteins.letters += list("K" * 15 + "A" * 10)
    first = proteins.stranger(220)
    near, remote_piece = proteins.mutate(first, 0.05), proteins.mutate(first, 0.5)[:100]
    scores = scored([first, near, remote_piece, first[:100], *proteins.family(20, 0.7, first)])
    for metric in ("evidence", "profile"):
        to_near, to_remote, to_own_piece = score_dissimilarity(scores, metric).values[:3]
        assert 0 < to_near < min(to_remote, 0.1)
        assert to_own_piece > 0


@pytest.mark.parametrize("bias", ["K" * 60 + "A" * 40, "Q" * 20])
def test_low_complexity_is_not_evidence(bias, proteins):
    residues = [proteins.stranger(80) + bias for _ in range(40)]
    if "K" in bias:
        residues = list(map(proteins.shuffle, residues))
    scores = scored(residues)
    assert scores.values.max() > 45
    assert kinship_of(scores).evidence.max() < 16


def test_a_poly_a_tail_is_not_evidence_on_either_strand(genes):
    residues = [genes.stranger(300) + "AT"[item % 2] * 40 for item in range(30)]
    assert kinship_of(scored(residues, "dna")).evidence.max() < 16


def test_profiles_are_cosines_and_their_projection_is_close(monkeypatch):
    random = np.random.default_rng(0)
    family = random.integers(40, size=600)
    square = np.triu((family[:, None] == family) * random.uniform(0, 20, (600, 600)), 1)
    square += square.T
    pairs = squareform(square).astype(np.float32)
    evidence = Kinship(pairs, np.zeros_like(pairs), np.full(600, 20.0), Chance(mean=0))
    expected = pdist(np.log1p((square + 20 * np.eye(600)) / 10), "cosine")
    assert np.abs(profile.profile_distances(evidence) - expected).max() < 1e-3
    monkeypatch.setattr(profile, "EXACT_UP_TO", 512)
    assert np.std(profile.profile_distances(evidence) - expected) < 512**-0.5


def test_a_projected_profile_says_so():
    items = profile.EXACT_UP_TO + 1
    scores = Scores(numbered_ids(items), np.zeros(items * (items - 1) // 2, dtype=np.float32))
    d = score_dissimilarity(scores, "profile")
    assert "projected" in d.notes[-1]
    assert d.values.min() >= 0.5
