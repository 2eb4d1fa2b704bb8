"""The accuracy that the documentation promises, on public sets with curated labels."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from dendrolab.align.all_pairs import score_all
from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.results import Method
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.sweep.readers.inputs import read_dataset
from dendrolab.validate.agreement import agreement_with_labels
from support import public_data


def labelled(name, suffix="faa.gz"):
    if name in ("abc", "globins", "h1"):
        if name != "globins":
            public_data()
        return read_dataset(name, catalogued=True)
    folder = public_data("proteins")
    return read_dataset(folder / f"{name}.{suffix}", labels=folder / f"{name}.labels.tsv")


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        (["scop95_507"], {"superfamily": 0.88}),
        (["scop95_511"], {"superfamily": 0.92}),
        (["abc"], {"family": 0.98}),
        (["globins"], {"class": 0.93}),
        (["sfld_amidohydrolases", "similarities.tsv.gz"], {"family": 0.93}),
        pytest.param(
            ["hyddb"], {"class": 0.98, "group": 0.85, "subgroup": 0.72}, marks=pytest.mark.slow
        ),
    ],
)
def test_the_headline_and_the_best_level_reach_their_targets(answer_for, source, targets):
    dataset = labelled(*source)
    answer = answer_for(dataset.data)
    headline, *levels = (
        agreement_with_labels(grouping.partition, dataset.labels)
        for grouping in (answer.headline, *answer.levels.values())
    )
    for level, target in targets.items():
        assert max(scores[f"f.{level}"] for scores in levels) >= target
    coarsest = next(iter(targets))
    assert headline[f"f.{coarsest}"] >= targets[coarsest]


def test_the_whole_sweep_cut_into_four_gives_the_abc_families(answer_for):
    dataset = labelled("abc")
    scores = score_all(dataset.data)
    sweep = [Method(*parts) for parts in product(SCORE_METRICS, ["hclust"], DEFAULT_LINKAGES)]
    answer = answer_for(scores, sweep, k=4)
    assert agreement_with_labels(answer.headline.partition, dataset.labels)["ari.family"] == 1
    assert answer.tree.newick() == answer_for(scores).tree.newick()


def test_the_h1_set_is_seen_to_be_a_mixture(answer_for):
    dataset = labelled("h1")
    answer = answer_for(dataset.data)
    kinds = np.array([dataset.labels["protein"][name] for name in dataset.data.ids])

    def homes(grouping):
        clusters = grouping.partition.clusters
        return [np.bincount(clusters[kinds == kind]).argmax() for kind in ("H1", "H2A", "H2B")]

    # H2A and H2B share the histone fold, which H1 lacks.
    assert homes(answer.levels["coarse"]) == [1, 2, 2]
    assert len(set(homes(answer.headline)) - {0}) == 3
    assert (kinds[answer.unrelated] == "other").sum() >= 15


@pytest.mark.parametrize("name", ["h1", "globins", "scop95_507"])
def test_shuffled_residues_give_no_groups(answer_for, proteins, name):
    data = labelled(name).data
    shuffled = replace(data, residues=tuple(map(proteins.shuffle, data.residues)))
    assert not answer_for(shuffled).has_groups


def test_wrong_clusters_have_lower_support(answer_for):
    dataset = labelled("scop95_511")
    headline = answer_for(dataset.data).headline
    truth = np.array([dataset.labels["superfamily"][name] for name in dataset.data.ids])
    support = {True: [], False: []}
    for number, share in headline.cluster_support.items():
        inside = headline.partition.clusters == number
        classes = [truth == label for label in set(truth)]
        f1 = max(2 * (inside & c).sum() / (inside.sum() + c.sum()) for c in classes)
        support[f1 >= 0.8].append(share)
    assert np.mean(support[True]) > np.mean(support[False]) + 0.2


def test_golubs_two_diagnoses(answer_for):
    folder = public_data("expression/golub")
    dataset = read_dataset(folder / "expression.tsv.gz", labels=folder / "samples.tsv")
    answer = answer_for(dataset.data, k=2)
    assert answer.has_groups
    assert agreement_with_labels(answer.headline.partition, dataset.labels)["ari.label"] > 0.79
