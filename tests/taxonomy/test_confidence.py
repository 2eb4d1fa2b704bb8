"""What `calibrated` must not be sure of, on made-up references."""

from dataclasses import replace

import numpy as np
import pytest
from simulated_markers import mutated, random_dna
from sklearn.linear_model import LogisticRegression

from dendrolab.taxonomy import regression
from dendrolab.taxonomy.assignments import assign_names
from dendrolab.taxonomy.calibrated import calibrate
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.indexed import index_reference
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.reference import Reference
from dendrolab.taxonomy.scoring import count_by_confidence


def classifier_of(reference):
    indexed = index_reference(reference)
    return Classifier(indexed, Options(), calibrate(indexed, seed=0))


def with_records(reference, lineages, residues):
    return Reference(
        reference.ranks, (*reference.lineages, *lineages), (*reference.residues, *residues)
    )


@pytest.mark.parametrize("copies", [1, 6, 50])
def test_a_sequence_of_two_species_gets_their_genus_and_neither(copies, evolved):
    shared, lineage = evolved.residues[0], evolved.lineages[0]
    twins = [*[lineage] * (copies - 1), (*lineage[:-1], "Twin")]
    classifier = classifier_of(with_records(evolved, twins, [shared] * copies))
    misread = f"{shared[:150]}{'AC'[shared[150] == 'A']}{shared[151:]}"
    for found in assign_names([shared, shared[40:260], misread], classifier):
        assert found.names == (*lineage[:-1], "")
        assert found.confidence[-1] < 0.5


def test_one_misfiled_copy_does_not_cost_a_common_sequence_its_genus(evolved):
    shared, lineage = evolved.residues[0], evolved.lineages[0]
    copies = [*[lineage] * 8, evolved.lineages[-1]]
    [found] = assign_names([shared], classifier_of(with_records(evolved, copies, [shared] * 9)))
    assert found.names[:-1] == lineage[:-1]
    assert max(found.confidence) <= 0.9


def spacers_and_core(kingdom, phyla, random):
    """As ITS: a core that differs little between phyla, within flanks that share nothing."""
    records = []
    for phylum in phyla:
        core = mutated(random_dna(160, 0), 0.06, random)
        flanks = random_dna(360, random.integers(2**32))
        for genus in range(8):
            own = mutated(flanks, 0.12, random)
            for _ in range(4):
                sequence = mutated(own[:180] + core + own[180:], 0.01, random)
                records.append(((kingdom, phylum, f"{phylum}{genus}"), sequence))
    return Reference(("kingdom", "phylum", "genus"), *zip(*records, strict=True))


@pytest.mark.parametrize("phyla", ["A", "AB", "ABCD"])
def test_a_conserved_core_alone_gives_no_name(phyla):
    random = np.random.default_rng(1)
    fungi = spacers_and_core("Fungi", phyla, random)
    classifier = classifier_of(fungi.take(n for n in range(len(fungi)) if n % 4))
    algae = spacers_and_core("Algae", "WXYZ", random)
    assert not classifier.classify(algae.residues).confidence.any()
    found = assign_names(fungi.residues[::4], classifier)
    assert [one.names for one in found] == list(fungi.lineages[::4])


def test_a_misfiled_genus_does_not_draw_its_relatives_into_its_phylum():
    random = np.random.default_rng(5)
    fungi = spacers_and_core("Fungi", "ABC", random)
    misfiled = [("Fungi", "B", "A0")] * 4
    classifier = classifier_of(
        with_records(fungi.take(range(32, 96)), misfiled, fungi.residues[:4])
    )
    assert not classifier.classify(fungi.residues[4:32]).confidence.any()


def test_a_new_genus_keeps_its_phylum():
    fungi = spacers_and_core("Fungi", "ABC", np.random.default_rng(2))
    found = assign_names(fungi.residues[:4], classifier_of(fungi.take(range(4, len(fungi)))))
    assert {one.names[:2] for one in found} == {("Fungi", "A")}


def test_confidence_holds_where_many_records_have_no_species(evolved):
    random = np.random.default_rng(3)
    many = evolved.take([*range(256)] * 8)
    short = tuple(mutated(one[:160], 0.01, random) for one in many.residues)
    kept = [bool(k) for _ in range(2) for k in random.permutation(1024) < 600]
    lineages = tuple((*one[:-1], one[-1] * k) for one, k in zip(many.lineages, kept, strict=True))
    reference = replace(many, lineages=lineages, residues=short)
    classifier, truth = (
        classifier_of(reference.take(range(1024))),
        reference.take(range(1024, 2048)),
    )
    calls = classifier.classify(truth.residues)
    made, stated, right = count_by_confidence(calls, classifier.indexed.reference, truth)[-1].sum(0)
    assert made > 500
    assert stated / made == pytest.approx(right / made, abs=0.05)


def test_the_regression_equals_scikit_learns():
    random = np.random.default_rng(4)
    features, weights = random.normal(size=(3000, 3)), random.random(3000)
    right = features[:, 0] * features[:, 1] + features[:, 2] > random.logistic(size=3000)
    ours = regression.fit_regression(features, right, weights).chance(features)
    plain = (features - features.mean(axis=0)) / features.std(axis=0)
    first, second = np.triu_indices(3)
    terms = np.hstack([plain, regression._PRODUCT_SCALE * plain[:, first] * plain[:, second]])
    peer = LogisticRegression(C=1 / regression._PENALTY, tol=1e-8).fit(terms, right, weights)
    np.testing.assert_allclose(ours, peer.predict_proba(terms)[:, 1], atol=0.005)
