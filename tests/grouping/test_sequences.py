"""The answer for simulated sequences, whose true groups are known."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import squareform

from dendrolab.align.all_pairs import score_all
from dendrolab.cluster.agglomerative import hclust
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import Method
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.errors import InputError
from dendrolab.validate.agreement import adjusted_rand


def families(simulator, sizes, rate=0.2):
    residues = [member for size in sizes for member in simulator.family(size, rate)]
    return residues, np.repeat(np.arange(1, len(sizes) + 1), sizes)


def scored(residues):
    return score_all(Sequences(numbered_ids(len(residues)), tuple(residues)))


@pytest.mark.parametrize("rate", [0, 0.05, 0.2, 0.35])
def test_families_are_found_and_strangers_left_out(answer_for, proteins, rate):
    residues, truth = families(proteins, (20, 12, 8, 5, 3), rate)
    answer = answer_for(residues + [proteins.stranger() for _ in range(10)])
    assert answer.has_groups
    assert answer.headline.partition.clusters.tolist() == [*truth, *[0] * 10]
    assert answer.unrelated.tolist() == [False] * 48 + [True] * 10
    assert min(answer.headline.cluster_support[number] for number in (1, 2, 3)) > 0.9


def test_gene_families_are_found(answer_for, genes):
    residues, truth = families(genes, (15, 10, 6), 0.1)
    assert answer_for(residues).headline.partition.clusters.tolist() == truth.tolist()


def test_three_levels_follow_three_generations(answer_for, proteins):
    residues = [proteins.stranger(300) for _ in range(2)]
    for size, rate in ((2, 0.35), (3, 0.15), (5, 0.03)):
        residues = [child for root in residues for child in proteins.family(size, rate, root)]
    answer = answer_for(residues)
    for level, size in zip(answer.levels.values(), (30, 15, 5), strict=True):
        assert adjusted_rand(np.arange(60) // size, level.partition.clusters) == 1


def test_shuffled_sequences_have_no_groups(answer_for, proteins):
    for _ in range(5):
        answer = answer_for(list(map(proteins.shuffle, families(proteins, (30, 30, 20))[0])))
        assert not answer.has_groups
        assert answer.unrelated.all()
        assert "no groups" in answer.reason


@pytest.mark.parametrize(("rate", "words"), [(0, "identical"), (0.2, "one family")])
def test_one_family_is_called_that(answer_for, proteins, rate, words):
    answer = answer_for(proteins.family(60, rate))
    assert not answer.has_groups
    assert (answer.headline.partition.clusters == 1).all()
    assert words in answer.reason


def test_a_few_strays_do_not_hide_the_divisions_of_one_family(answer_for, proteins):
    roots = proteins.family(3, 0.2)
    members = [member for root in roots for member in proteins.family(20, 0.1, root)]
    clusters = answer_for(members + proteins.family(2)).headline.partition.clusters
    assert clusters.tolist() == np.repeat([1, 2, 3, 4], [20, 20, 20, 2]).tolist()


def test_a_dominant_family_does_not_hide_the_others(answer_for, proteins):
    roots = proteins.family(3, 0.2)
    members = [member for root in roots for member in proteins.family(30, 0.1, root)]
    coarse = answer_for(members + families(proteins, (8, 6))[0]).levels["coarse"]
    assert coarse.partition.clusters.tolist() == [1] * 90 + [2] * 8 + [3] * 6


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ((2,), [1, 1]),
        ((1, 1), [0, 0]),
        ((2, 1), [1, 1, 0]),
        ((2, 2), [1, 1, 2, 2]),
    ],
)
def test_tiny_sets(answer_for, proteins, sizes, expected):
    residues, _ = families(proteins, sizes)
    assert answer_for(residues).headline.partition.clusters.tolist() == expected


def test_k_gives_exactly_that_many_clusters(answer_for, proteins):
    scores = scored([*families(proteins, (5, 4))[0], proteins.stranger(), "XXXX"])
    for k in range(1, 12):
        answer = answer_for(scores, k=k)
        assert (answer.headline.partition.k, answer.headline_level) == (k, "requested")
    with pytest.raises(InputError, match="cannot make 12 clusters"):
        answer_for(scores, k=12)


def test_min_size_unassigns_small_clusters(answer_for, proteins):
    answer = answer_for(families(proteins, (10, 6, 3))[0], min_size=4)
    assert answer.headline.partition.clusters.tolist() == [1] * 10 + [2] * 6 + [0] * 3
    assert not answer.unrelated.any()


def test_a_height_within_the_range_of_distances_never_joins_families(answer_for, proteins):
    residues, truth = families(proteins, (8, 6, 4), 0.02)
    assert answer_for(residues, height=0.8).headline.partition.clusters.tolist() == truth.tolist()


def test_one_tree_is_cut_as_it_stands(answer_for, proteins):
    scores = scored(families(proteins, (12, 9, 7))[0])
    tree = hclust(score_dissimilarity(scores, "study"), "complete")
    method, height = Method("study", "hclust", "complete"), tree.heights[-6]
    answer = answer_for(scores, [method], height=height)
    assert adjusted_rand(tree.cut_at(height), answer.headline.partition.clusters) == 1
    assert answer.tree.heights.tolist() == tree.heights.tolist()


def test_any_single_method_finds_plain_families(answer_for, proteins):
    residues, truth = families(proteins, (12, 9, 7))
    scores = scored(residues)
    algorithms = [("hclust", "single"), ("agnes", "ward.D2"), ("diana",), ("kmedoids",)]
    for metric, algorithm in product(SCORE_METRICS, algorithms):
        answer = answer_for(scores, [Method(metric, *algorithm)])
        assert answer.headline.partition.clusters.tolist() == truth.tolist(), answer.method


@pytest.mark.parametrize("scale", [1, 0.3, 0.001])
def test_a_bare_table_of_hits_is_enough(answer_for, proteins, scale):
    residues, truth = families(proteins, (12, 9, 7))
    scores = scored(residues)
    table = Scores(scores.ids, np.where(scores.values > 30, scores.values * scale, 0))
    assert answer_for(table).headline.partition.clusters.tolist() == truth.tolist()


def test_the_seed_decides_and_the_threads_do_not(answer_for, proteins):
    scores = scored(families(proteins, (150, 100, 30), 0.5)[0])
    first, again, other = (
        answer_for(scores, seed=seed, threads=threads).node_support.tobytes()
        for seed, threads in ((0, 1), (0, 3), (1, 1))
    )
    assert first == again != other


def test_families_with_no_structure_are_not_divided(answer_for, proteins):
    residues, truth = families(proteins, (40, 8, 6, 5))
    assert answer_for(residues).levels["fine"].partition.clusters.tolist() == truth.tolist()


def test_random_genes_rich_in_a_and_t_are_unrelated(answer_for, genes):
    genes.letters += ["A", "T"] * 3
    assert answer_for([genes.stranger(1000) for _ in range(40)]).unrelated.all()


def test_families_of_short_peptides(answer_for, proteins):
    peptides = [m for _ in range(3) for m in proteins.family(10, 0.1, proteins.stranger(14))]
    assert answer_for(peptides).headline.partition.clusters.tolist() == sorted([1, 2, 3] * 10)


def test_six_sequences_can_show_two_subfamilies(answer_for, proteins):
    members = [m for root in proteins.family(2, 0.3) for m in proteins.family(3, 0.03, root)]
    assert answer_for(members).headline.partition.clusters.tolist() == [1, 1, 1, 2, 2, 2]


def test_a_cut_among_identical_sequences_has_low_support(answer_for, proteins):
    answer = answer_for(proteins.family(12, 0), k=3)
    assert np.mean(list(answer.headline.cluster_support.values())) < 0.5


def test_a_chance_match_with_many_copies_does_not_break_a_family(answer_for, proteins):
    scores = scored(proteins.family(400, 0) + proteins.family(5))
    square = squareform(scores.values)
    square[400, :400] = square[:400, 400] = 22
    coarse = answer_for(replace(scores, values=squareform(square))).levels["coarse"]
    assert coarse.partition.clusters.tolist() == [1] * 400 + [2] * 5
