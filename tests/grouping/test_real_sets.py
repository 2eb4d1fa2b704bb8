"""The accuracy that the documentation promises, on public sets with curated labels."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

from dendrolab import find_groups
from dendrolab.align.all_pairs import score_all
from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.results import Method
from dendrolab.distance.kinship import with_kinship
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.sweep.readers.inputs import read_dataset
from dendrolab.validate.agreement import agreement_with_labels
from support import public_data


def labelled(name, suffix="faa.gz"):
    if name in ("abc", "globins", "h1"):
        if name != "globins":
            public_data()
        return read_dataset(name, catalogued=True)
    folder = public_data("dna" if suffix == "fna.gz" else "proteins")
    return read_dataset(folder / f"{name}.{suffix}", labels=folder / f"{name}.labels.tsv")


def check_targets(groups, headline, best):
    levels = groups.levels
    assert levels.query("headline")[[f"f.{name}" for name in best]].max(axis=None) >= headline
    for name, target in best.items():
        assert levels[f"f.{name}"].max() >= target


@pytest.mark.parametrize(
    ("source", "headline", "best"),
    [
        (["scop95_507"], 0.88, {"superfamily": 0.88}),
        (["scop95_511"], 0.92, {"superfamily": 0.92}),
        (["kinase_domains"], 0.78, {"group": 0.78}),
        (["abc"], 0.98, {"family": 0.98}),
        (["globins"], 0.93, {"class": 0.93}),
        (["sfld_amidohydrolases", "similarities.tsv.gz"], 0.93, {"family": 0.93}),
        pytest.param(["dengue200", "fna.gz"], 0.99, {"serotype": 0.99}, marks=pytest.mark.slow),
        pytest.param(
            ["hyddb"],
            0.85,
            {"class": 0.98, "group": 0.85, "subgroup": 0.72},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_headline_and_the_best_level_reach_their_targets(source, headline, best):
    dataset = labelled(*source)
    groups = find_groups(dataset.source, labels=pd.DataFrame(dataset.labels))
    check_targets(groups, headline, best)


@pytest.mark.slow
def test_four_proteomes_give_their_orthogroups(tmp_path):
    folder, pooled = public_data("proteomes"), tmp_path / "all.faa.gz"
    pooled.write_bytes(b"".join(path.read_bytes() for path in sorted(folder.glob("mycoplasma/*"))))
    groups = find_groups(pooled, labels=folder / "mycoplasma.labels.tsv")
    check_targets(groups, 0.8, {"orthogroup": 0.85})


def test_human_h1_is_nearer_to_the_rats_than_to_a_remote_fragment():
    scores = with_kinship(score_all(labelled("h1").data))
    human, rat, fragment = (
        next(item for item, name in enumerate(scores.ids) if accession in name)
        for accession in ("P10412", "P15865", "Q99282")
    )
    for metric in ("evidence", "profile"):
        square = squareform(score_dissimilarity(scores, metric).values)
        assert 0 < square[human, rat] < 0.1 < square[human, fragment]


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
    assert len(set(homes(answer.levels["medium"])) - {0}) == 3
    assert (kinds[answer.unrelated] == "other").sum() >= 15


@pytest.mark.parametrize("name", ["h1", "globins", "scop95_507"])
def test_shuffled_residues_give_no_groups(answer_for, proteins, name):
    data = labelled(name).data
    shuffled = replace(data, residues=tuple(map(proteins.shuffle, data.residues)))
    assert not answer_for(shuffled).has_groups


def test_groups_that_mix_classes_have_lower_support(answer_for):
    support = {True: [], False: []}
    for name, level in (
        ("scop95_507", "superfamily"),
        ("scop95_511", "superfamily"),
        ("kinase_domains", "group"),
    ):
        dataset = labelled(name)
        headline = answer_for(dataset.data).headline
        truth = pd.Series(dataset.labels[level]).reindex(dataset.data.ids)
        for number, share in headline.cluster_support.items():
            members = truth[headline.partition.clusters == number].dropna()
            if len(members) >= 5:
                support[members.value_counts(normalize=True).max() >= 0.8].append(share)
    assert np.mean(support[True]) > np.mean(support[False]) + 0.2
    assert max(support[False]) < 0.9


def test_golubs_two_diagnoses(answer_for):
    folder = public_data("expression/golub")
    dataset = read_dataset(folder / "expression.tsv.gz", labels=folder / "samples.tsv")
    answer = answer_for(dataset.data, k=2)
    assert answer.has_groups
    assert agreement_with_labels(answer.headline.partition, dataset.labels)["ari.label"] > 0.79
