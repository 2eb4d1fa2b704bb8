"""Scoring, splits and simulated reads."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.errors import InputError
from dendrolab.taxonomy.calls import Calls
from dendrolab.taxonomy.reads import SUBSTITUTION_RATES, art_reads, simulate_reads
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.scoring import count_by_confidence, count_verdicts, measures
from dendrolab.taxonomy.splits import named_removal, random_folds, removal_folds, training_part
from support import program, public_data


def lineages(*texts):
    paths = tuple(tuple(text.split("/")) for text in texts)
    return Reference(("genus", "species"), paths, ("A",) * len(paths))


REFERENCE = lineages("A/a1", "A/a2", "B/b1", "C/", "B/a1")


def score(cases, cutoff=0.6):
    """Each case is a true lineage, the proposed record, and the confidence at both ranks."""
    truth, records, *confidence = zip(*cases, strict=True)
    calls = Calls(np.array(records), np.transpose(confidence), np.ones(len(cases), dtype=int))
    return list(map(measures, count_verdicts(calls, REFERENCE, lineages(*truth), [cutoff])[0]))


@pytest.mark.parametrize(
    ("case", "genus", "species"),
    [
        (("A/a1", 0, 1, 0.6), "tp", "tp"),
        (("A/a1", 0, 1, 0.59), "tp", "fn"),
        (("A/a1", 1, 1, 1), "tp", "fp"),
        (("A/a1", 4, 1, 1), "fp", "fp"),  # The same species name in another genus.
        (("A/a1", -1, 0, 0), "fn", "fn"),
        (("A/new", 0, 1, 0.2), "tp", "tn"),
        (("A/new", 0, 1, 1), "tp", "fp"),
        (("New/new", 2, 0.7, 0.1), "fp", "tn"),
        (("C/", 3, 1, 1), "tp", "tn"),  # Two placeholders are not a match.
        (("C/c1", 3, 1, 1), "tp", "tn"),
        (("A/", 0, 1, 1), "tp", "fp"),
    ],
)
def test_one_query(case, genus, species):
    for measured, expected in zip(score([case]), (genus, species), strict=True):
        assert {name: measured[name] for name in ("tp", "tn", "fp", "fn")} == {
            name: int(name == expected) for name in ("tp", "tn", "fp", "fn")
        }


def test_the_rates_of_a_worked_case():
    known = [("A/a1", 0, 1, 1)] * 5 + [("A/a1", 1, 1, 1)] + [("B/b1", 2, 1, 0.3)] * 2
    novel = [("A/new", 0, 1, 0.9)] + [("A/new", 0, 1, 0.1)] * 2
    genus, species = score([*known, *novel, ("A/", 0, 1, 0.1)])
    assert species == {
        "tp": 5,
        "tn": 3,
        "fp": 2,
        "fn": 2,
        "known": 8,
        "novel": 3,
        "accuracy": 8 / 12,
        "accuracy_of_no_name": 4 / 12,
        "true_positive_rate": 5 / 8,
        "misclassification_rate": 1 / 8,
        "underclassification_rate": 2 / 8,
        "overclassification_rate": 1 / 3,
    }
    assert genus["accuracy"] == 1
    assert math.isnan(genus["overclassification_rate"])


def test_proposals_are_counted_in_bands_of_confidence():
    truth = lineages("A/a1", "A/a2", "A/", "C/", "B/b1")
    confidence = np.array([[1, 0.75], [1, 0.7], [1, 0.1], [1, 0.9], [0, 0]])
    calls = Calls(np.array([0, 0, 0, 3, -1]), confidence, np.ones(5, dtype=int))
    genus, species = count_by_confidence(calls, REFERENCE, truth)
    assert genus[9].tolist() == genus.sum(axis=0).tolist() == [4, 4, 4]
    np.testing.assert_allclose(species[[1, 7]], [[1, 0.1, 0], [2, 1.45, 1]])
    assert species[:, 0].sum() == 3


def test_a_taxon_is_removed_by_its_name():
    reference = lineages("Tuber/Tuber_alba", "Tuber/Tuber", "Morchella/Tuber", "Pichia/")
    for taxon, test, tested in [
        ("tuber", "genus Tuber", [0, 1]),
        ("species:Tuber", "species Tuber", [1, 2]),
        ("Tuber alba", "species Tuber_alba", [0]),
    ]:
        found = named_removal(reference, taxon)
        assert (found[0], found[1].tolist()) == (test, tested)
    with pytest.raises(InputError, match="did you mean Morchella"):
        named_removal(reference, "Morchela")
    with pytest.raises(InputError, match="would leave no record"):
        named_removal(reference.take([0, 1]), "Tuber")


def test_a_query_with_no_hit_is_unnamed_even_at_cutoff_zero():
    assert score([("B/a1", -1, 0, 0)], cutoff=0)[0]["fn"] == 1


@given(st.integers(1, 300), st.integers(2, 12), st.integers(0, 99))
def test_folds_are_a_partition_into_even_parts(records, count, seed):
    folds = random_folds(records, folds=count, replacement=False, seed=seed)
    assert sorted(np.concatenate(folds)) == list(range(records))
    assert np.ptp([len(fold) for fold in folds]) <= 1


def test_a_draw_with_replacement_repeats_records_but_keeps_them_out_of_training(evolved):
    folds = random_folds(256, folds=10, replacement=True, seed=0)
    assert sum(map(len, folds)) == 256 > len(set(np.concatenate(folds)))
    assert len(training_part(evolved, folds[0])) == 256 - len(set(folds[0]))


@pytest.mark.parametrize("rank", ["class", "order", "family", "genus"])
def test_removed_taxa_leave_no_record_behind(rank, evolved):
    folds, column = removal_folds(evolved, rank, folds=10, seed=1), evolved.ranks.index(rank)
    assert sorted(np.concatenate(folds)) == list(range(256))
    for fold in folds:
        removed = {lineage[column] for lineage in evolved.take(fold).lineages}
        assert removed.isdisjoint(line[column] for line in training_part(evolved, fold).lineages)


def test_placeholders_are_not_removed_as_taxa():
    assert len(removal_folds(lineages("A/a", "B/b", "/c"), "genus", folds=10, seed=0)) == 2


def test_the_simulator_fits_the_measured_profile():
    measured = np.loadtxt(public_data("taxonomy/art_msv3_250bp_profile.tsv"), skiprows=1)[:, 1]
    for part in (slice(35), slice(35, 100), slice(100, 175), slice(175, 250)):
        assert SUBSTITUTION_RATES[part].mean() == pytest.approx(measured[part].mean(), rel=0.15)


@pytest.mark.parametrize("simulate", [simulate_reads, art_reads])
def test_reads_are_seeded_noisy_starts_of_every_template(simulate, evolved):
    if simulate is art_reads:
        program("art_illumina")
    templates = ["ACGTN" * 20, *evolved.residues]
    reads = simulate(templates, seed=1)
    assert reads == simulate(templates, seed=1) != simulate(templates, seed=2)
    assert [len(read) for read in reads] == [100] + [250] * 256
    wrong = np.array([*map(list, reads[1:])]) != [list(one[:250]) for one in templates[1:]]
    assert wrong[:, :35].mean() == pytest.approx(0.104, abs=0.015)
    assert wrong[:, 35:].mean() == pytest.approx(0.0018, abs=0.0008)
