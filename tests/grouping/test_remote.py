"""The remote level, on dissimilarities that stand for what a model might say."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from dendrolab.align.all_pairs import score_all
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import REMOTE, Method
from dendrolab.core.sequences import Sequences
from dendrolab.distance.kinship import with_kinship
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.grouping.recommend import recommend
from dendrolab.grouping.remote import BLEND
from dendrolab.validate.fit import fit_methods


@pytest.fixture
def answer_with(well_formed):
    def solve(rows, kinds, **options):
        """The model finds sequences close if they are of one kind."""
        ids = numbered_ids(len(rows))
        scores = with_kinship(score_all(Sequences(ids, rows)))
        apart = pdist(np.array(kinds)[:, None], "hamming")
        noise = np.random.default_rng(0).uniform(0, 0.1, len(apart))
        ds = {
            "evidence": score_dissimilarity(scores, "evidence"),
            BLEND: Dissimilarity(ids, 0.1 + 0.8 * apart + noise),
        }
        fits = [
            fit_methods(d, [Method(name, "hclust", "average")], references=2)[0]
            for name, d in ds.items()
        ]
        answer = recommend(fits, ds, scores=scores, **options)
        well_formed(answer, ids)
        return answer

    return solve


def test_it_joins_families_and_strays_and_leads(proteins, answer_with):
    rows = [row for size in (6, 5, 4, 1, 1) for row in proteins.family(size)]
    answer = answer_with(rows, [1] * 11 + [2] * 5 + [3])
    assert (answer.headline_level, answer.method.metric) == (REMOTE, BLEND)
    assert answer.headline.partition.clusters.tolist() == [1] * 11 + [2] * 5 + [0]
    coarse = answer.levels["coarse"].partition.clusters.tolist()
    assert coarse == [1] * 6 + [2] * 5 + [3] * 4 + [0, 0]
    assert np.flatnonzero(answer.unrelated).tolist() == [16]
    assert min(answer.headline.cluster_support.values()) > 0.9


def test_it_cannot_part_a_firm_family_whose_own_groups_then_lead(proteins, answer_with):
    root = proteins.stranger()
    rows = [row for _ in "ab" for row in proteins.family(8, 0.05, proteins.mutate(root, 0.25))]
    answer = answer_with(rows, list(range(4)) * 4)
    assert answer.levels[REMOTE].partition.k == 1
    assert answer.headline.partition.clusters.tolist() == [1] * 8 + [2] * 8


def test_it_needs_no_alignment_at_all(proteins, answer_with):
    rows = [proteins.stranger() for _ in range(9)]
    answer = answer_with(rows, [1] * 5 + [2] * 4)
    assert answer.has_groups and answer.headline.partition.clusters.tolist() == [1] * 5 + [2] * 4
    assert not answer_with(rows, range(9)).has_groups


def test_a_requested_cut_is_of_the_models_tree(proteins, answer_with):
    rows = [row for _ in range(4) for row in proteins.family(3)]
    answer = answer_with(rows, ([1] * 3 + [2] * 3) * 2, k=2)
    assert answer.headline_level == "requested"
    assert answer.headline.partition.clusters.tolist() == ([1] * 3 + [2] * 3) * 2


@pytest.mark.parametrize("seed", range(16))
def test_the_levels_are_nested_clades_however_the_model_disagrees(seed, proteins, answer_with):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 2 + seed % 6, size=2 + seed % 5)
    rows = [row for size in sizes for row in proteins.family(size, random.uniform(0.1, 0.6))]
    answer = answer_with(rows, random.integers(1 + seed % 4, size=len(rows)))
    assert answer.has_groups <= (REMOTE in answer.levels)
