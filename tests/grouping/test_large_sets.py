"""Representatives, with the sample made small so that a small set needs them."""

import pickle

import numpy as np
import pytest

from dendrolab.core.features import Features
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.sequences import Sequences
from dendrolab.grouping.extension import extend_answer
from dendrolab.grouping.representatives import choose_representatives, choose_rows
from dendrolab.validate.agreement import adjusted_rand, with_singletons


@pytest.fixture
def by_representatives(answer_for, well_formed):
    def solve(residues, sample, min_size=1, **options):
        sequences = Sequences(numbered_ids(len(residues)), tuple(residues))
        cover = pickle.loads(pickle.dumps(choose_representatives(sequences, sample=sample)))
        assert 2 <= len(cover.chosen) <= 3 * sample
        assert "Approximated" in cover.notes[0]
        answer = extend_answer(answer_for(cover.scores, **options), cover, min_size=min_size)
        well_formed(answer, sequences.ids, leeway=1)
        return answer

    return solve


@pytest.mark.parametrize("sample", [6, 30, 1000])
def test_small_families_and_strangers_are_not_lost(by_representatives, proteins, sample):
    sizes = [150, 100, *[4] * 10, *[2] * 10, *[1] * 20]
    residues = [member for size in sizes for member in proteins.family(size, 0.15)]
    truth = np.repeat(np.arange(len(sizes)), sizes)
    answer = by_representatives([*residues, residues[0], residues[-1]], sample)
    found = with_singletons(answer.headline.partition.clusters)
    assert adjusted_rand([*truth, truth[0], truth[-1]], found) == 1
    assert answer.unrelated.sum() == 19


def test_min_size_counts_every_member(by_representatives, proteins):
    residues = [member for size in (100, 40, 20) for member in proteins.family(size)]
    clusters = by_representatives(residues, 20, min_size=30).headline.partition.clusters
    assert clusters.tolist() == [1] * 100 + [2] * 40 + [0] * 20


def test_k_holds_for_all_items(by_representatives, proteins):
    residues = [member for size in (100, 40, 2, 2, 2) for member in proteins.family(size)]
    assert by_representatives(residues, 10, k=3).headline.partition.k == 3


def test_copies_of_one_sequence(by_representatives, proteins):
    answer = by_representatives([proteins.stranger()] * 200, 10)
    assert (answer.headline.partition.clusters == 1).all()
    assert "identical" in answer.reason


def test_rows_take_the_cluster_of_their_nearest_representative(answer_for, well_formed):
    truth = np.repeat([1, 2, 3], [300, 200, 100])
    points = np.random.default_rng(0).normal(size=(600, 4)) + 12 * np.eye(4)[truth]
    table = Features(numbered_ids(600), tuple("abcd"), points)
    cover = choose_rows(table, "euclidean", sample=25)
    answer = extend_answer(answer_for(table.take(cover.chosen)), cover)
    well_formed(answer, table.ids, leeway=1)
    assert answer.headline.partition.clusters.tolist() == truth.tolist()
