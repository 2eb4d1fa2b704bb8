"""What each classifier promises, on made-up references."""

from dataclasses import replace

import numpy as np
import pytest
from Bio.Seq import reverse_complement
from simulated_markers import random_dna

from dendrolab.taxonomy.calibrated import calibrate
from dendrolab.taxonomy.calls import is_named
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.indexed import index_reference
from dendrolab.taxonomy.lca import lowest_common_ancestor
from dendrolab.taxonomy.megablast import hits_from_table
from dendrolab.taxonomy.options import METHODS, Options
from dendrolab.taxonomy.reads import simulate_reads
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.scoring import count_verdicts, measures
from support import program

each_method = pytest.mark.parametrize("method", METHODS)


def names(classifier, queries):
    calls = classifier.classify(queries)
    given = is_named(calls, classifier.indexed.named, classifier.cutoffs)
    lineages = np.array(classifier.indexed.reference.lineages)[calls.records]
    return np.where(given, lineages, "").tolist()


def species_measures(classifier, truth, queries):
    calls = classifier.classify(queries)
    counts = count_verdicts(calls, classifier.indexed.reference, truth, [classifier.cutoffs])
    return measures(counts[0, -1])


def assert_same(calls, others):
    for column, other in zip(calls, others, strict=True):
        np.testing.assert_array_equal(column, other)


@each_method
def test_known_species_are_found_from_whole_sequences_and_reads(method, classifiers, evolved):
    truth = evolved.take(range(0, 256, 4))
    for queries in (truth.residues, simulate_reads(truth.residues, seed=1)):
        measured = species_measures(classifiers[method], truth, queries)
        assert measured["true_positive_rate"] > 0.9
        assert measured["misclassification_rate"] == 0


def test_calibrated_abstains_on_the_novel_species_that_the_others_name(classifiers, evolved):
    novel = evolved.take(number for number in range(256) if number % 32 < 4)
    named = {
        method: species_measures(classifier, novel, novel.residues)["overclassification_rate"]
        for method, classifier in classifiers.items()
    }
    assert named["calibrated"] <= 0.21 < 0.6 < min(named["sintax"], named["lca"])


@each_method
def test_threads_order_and_company_change_nothing(method, classifiers, evolved):
    queries = [*evolved.residues, *simulate_reads(evolved.residues[:50], seed=2)]
    calls = classifiers[method].classify(queries, threads=1)
    order = np.random.default_rng(0).integers(len(queries), size=400)
    shuffled = classifiers[method].classify([queries[number] for number in order], threads=3)
    assert_same(shuffled, [column[order] for column in calls])


def test_calibration_ignores_threads_and_the_order_of_the_reference(evolved):
    results = []
    for step, threads in ((1, 1), (-1, 3)):
        indexed = index_reference(evolved.take(range(0, 60, 2)[::step]))
        classifier = Classifier(indexed, Options(), calibrate(indexed, seed=5, threads=threads))
        results.append(classifier.classify(evolved.residues[:100]))
    assert_same(*results)


@each_method
def test_the_other_strand_gives_the_same_answer(method, classifiers, evolved):
    queries = simulate_reads(evolved.residues[::4], seed=3)
    forward = classifiers[method].classify(queries)
    reverse = classifiers[method].classify([reverse_complement(query) for query in queries])
    assert set(forward.strands) == {1}
    assert_same(reverse, forward._replace(strands=-forward.strands))


@pytest.mark.parametrize("every", [3, 50])
def test_records_on_the_other_strand_are_turned(every, evolved):
    mixed = list(evolved.residues)
    mixed[::every] = map(reverse_complement, mixed[::every])
    indexed = index_reference(replace(evolved, residues=tuple(mixed)))
    assert indexed.reference.residues == evolved.sorted().residues


def test_unrelated_records_and_repeats_turn_nothing():
    records = tuple(random_dna(400, seed) + "AT"[seed % 2] * 60 for seed in range(300))
    reference = Reference(("genus",), (("A",),) * 300, records)
    assert index_reference(reference).reference.residues == tuple(sorted(records))


@each_method
def test_unrelated_queries_get_no_name(method, classifiers, evolved):
    junk = ["", "A", "N" * 300, "A" * 300, "AC" * 150, evolved.residues[5][:30]]
    junk += [random_dna(60 + 20 * seed, seed) for seed in range(1, 60)]
    assert not np.any(classifiers[method].classify(junk).confidence)
    assert not any(any(row) for row in names(classifiers[method], [""]))


@each_method
def test_confidence_never_rises_down_the_ranks(method, classifiers, evolved):
    calls = classifiers[method].classify(simulate_reads(evolved.residues, seed=4))
    assert (np.diff(calls.confidence) <= 0).all()


def test_flanks_beyond_the_records_do_not_hide_a_species(classifiers, evolved):
    truth = evolved.take(range(0, 256, 4))
    queries = [random_dna(80, 1) + core + random_dna(200, 2) for core in truth.residues]
    assert species_measures(classifiers["calibrated"], truth, queries)["true_positive_rate"] > 0.9


def test_a_reference_of_one_genus_does_not_name_every_relative(evolved):
    indexed = index_reference(evolved.take(range(8)))
    classifier = Classifier(indexed, Options(), calibrate(indexed, seed=0))
    inside, outside = names(classifier, [evolved.residues[0], evolved.residues[40]])
    assert inside == list(evolved.lineages[0])
    assert outside[4:] == ["", ""]


def test_sintax_splits_a_tie_evenly_whatever_the_lengths():
    core = random_dna(300, 1)
    records = (core, core + random_dna(400, 2))
    indexed = index_reference(Reference(("genus",), (("Short",), ("Long",)), records))
    calls = [
        Classifier(indexed, Options(method="sintax", seed=seed)).classify([core])
        for seed in range(60)
    ]
    assert 20 < sum(one.records[0] for one in calls) < 40
    assert 0.5 < np.mean([one.confidence for one in calls]) < 0.57


def test_sintax_keeps_to_one_lineage_when_ranks_disagree():
    # Genus A wins with 5 in 8 votes; B's only species has more than any one of A's.
    lineages = (*(("A", f"a{n}") for n in range(5)), *[("B", "b")] * 3)
    core = random_dna(300, 1)
    indexed = index_reference(Reference(("genus", "species"), lineages, (core,) * 8))
    [(genus, species)] = names(Classifier(indexed, Options(method="sintax", cutoff=0)), [core])
    assert (genus, species[0]) == ("A", "a")


@each_method
def test_a_placeholder_is_left_empty_and_the_ranks_below_it_are_named(method, evolved):
    part = evolved.take(range(32))
    lineages = tuple((*lineage[:3], "", *lineage[4:]) for lineage in part.lineages)
    indexed = index_reference(replace(part, lineages=lineages))
    calibration = calibrate(indexed, seed=0) if method == "calibrated" else None
    classifier = Classifier(indexed, Options(method=method), calibration)
    assert names(classifier, part.residues[:1]) == [list(lineages[0])]


@pytest.mark.parametrize(
    ("hits", "identity_filter", "depth"),
    [
        # Record, megablast's raw score, length, identical bases. 83 is 154.4 bits and 84 is 156.2.
        ([(0, 83, 83, 83)], False, 0),
        ([(0, 84, 84, 84)], False, 6),
        ([(0, 500, 500, 500), (4, 489, 500, 496)], False, 6),
        ([(0, 500, 500, 500), (4, 491, 500, 497)], False, 5),
        ([(4, 491, 500, 497), (0, 500, 500, 500), (8, 494, 500, 498)], False, 4),
        ([(0, 90, 90, 90), (0, 500, 500, 500), (8, 100, 100, 100)], False, 6),
        ([(0, 470, 500, 490)], True, 5),
        ([(0, 380, 500, 460)], True, 3),
    ],
)
def test_lca_follows_crest(hits, identity_filter, depth, evolved):
    table = "".join("\t".join(map(str, (0, *hit, "plus"))) + "\n" for hit in hits)
    calls = lowest_common_ancestor(
        hits_from_table(table, 1),
        index_reference(evolved.take(range(16))),
        identity_filter=identity_filter,
    )
    assert np.count_nonzero(calls.confidence == 1) == depth


def test_lca_on_real_megablast_hits(classifiers, evolved):
    program("blastn")
    builtin = classifiers["lca"]
    blast = replace(builtin, options=Options(method="lca", aligner="blastn"))
    queries = [*evolved.residues[4:32:4], reverse_complement(evolved.residues[8]), "", "ACGT"]
    assert names(blast, queries) == names(builtin, queries)
    assert blast.classify(queries).strands.tolist() == [1] * 7 + [-1, 0, 0]
