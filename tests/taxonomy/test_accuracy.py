"""Every tenth record of a real reference against the rest, beside vsearch and BLAST+."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from dendrolab.align.programs import run_program
from dendrolab.taxonomy.calibrated import calibrate
from dendrolab.taxonomy.calls import no_calls
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.crossval import make_queries, run_trials
from dendrolab.taxonomy.indexed import index_reference
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.readers.references import ReferenceSource, read_reference
from dendrolab.taxonomy.scoring import count_verdicts, measures
from dendrolab.taxonomy.splits import training_part
from support import program, public_data

pytestmark = pytest.mark.slow

FILES = {
    "warcup": ["warcup2_its.sintax.fasta.gz"],
    "unite10": ["unite10_its_5000.sintax.fasta.gz"],
    "unite7": ["unite7_its1.qiime.fasta.gz", "unite7_its1.qiime.taxonomy.tsv.gz"],
    "rdp": ["rdp16_16s.sintax.fasta.gz"],
}

# Percent accuracy, domain to species, of LCA on megablast 2.12's hits for all 1,788 queries.
# That search takes minutes, so only a sample is repeated below.
MEGABLAST = {
    "full": [100.0, 100.0, 99.3, 99.0, 98.5, 95.3, 73.1],
    "art": [98.9, 98.9, 98.5, 98.0, 97.5, 94.7, 72.2],
}


@cache
def split(name):
    reference = read_reference(
        ReferenceSource(*(public_data(f"taxonomy/{f}") for f in FILES[name]))
    )
    tested = np.arange(0, len(reference), 10)
    return index_reference(training_part(reference, tested)), reference.take(tested)


def warcup_queries(reads):
    if reads == "art":
        program("art_illumina")
    return make_queries(split("warcup")[1], reads, seed=1)


def accuracy(calls, indexed, truth, cutoff):
    counts = count_verdicts(calls, indexed.reference, truth, [cutoff])[0]
    return np.array([100 * measures(rank)["accuracy"] for rank in counts])


def vsearch(queries, indexed, folder):
    """vsearch's calls. Taxa are given to it as numbers, and the lowest leads back to a record."""
    records = (
        ">r;tax=" + ",".join(map("{}:{}".format, "dpcofgs", taxa)) + f";\n{residues}\n"
        for taxa, residues in zip(indexed.taxa, indexed.reference.residues, strict=True)
    )
    (folder / "r.fa").write_text("".join(records))
    (folder / "q.fa").write_text("".join(f">{n}\n{query}\n" for n, query in enumerate(queries)))
    options = "--sintax q.fa --db r.fa --tabbedout out --strand both --threads 1 --randseed 1"
    run_program(program("vsearch"), *options.split(), cwd=folder)
    calls = no_calls(len(queries), 7)
    for line in (folder / "out").read_text().splitlines():
        if ranks := re.findall(r":(\d+)\(([\d.]+)\)", line):
            query = int(line.split()[0])
            calls.records[query] = np.searchsorted(indexed.taxa[:, -1], int(ranks[-1][0]))
            calls.confidence[query] = [float(share) for _, share in ranks]
    return calls


@pytest.mark.parametrize("reads", ["full", "art"])
def test_sintax_is_within_a_point_of_vsearch(reads, tmp_path):
    (indexed, truth), queries = split("warcup"), warcup_queries(reads)
    peer = accuracy(vsearch(queries, indexed, tmp_path), indexed, truth, 0.6)
    calls = Classifier(indexed, Options(method="sintax")).classify(queries)
    assert peer[-1] > 75
    assert (accuracy(calls, indexed, truth, 0.6) >= peer - 1).all()


@pytest.mark.parametrize("reads", ["full", "art"])
def test_lca_is_within_a_point_of_megablast(reads):
    (indexed, truth), queries = split("warcup"), warcup_queries(reads)
    ours = Classifier(indexed, Options(method="lca"))
    assert (accuracy(ours.classify(queries), indexed, truth, 1) + 1 >= MEGABLAST[reads]).all()

    program("blastn")
    peer = replace(ours, options=Options(method="lca", aligner="blastn"))
    sample = truth.take(range(0, len(truth), 60))
    found = [accuracy(one.classify(queries[::60]), indexed, sample, 1) for one in (ours, peer)]
    assert found[1][-1] > 50
    assert (found[0] >= found[1] - 1).all()


@pytest.fixture(scope="module")
def calibrated():
    indexed = split("warcup")[0]
    return Classifier(indexed, Options(), calibrate(indexed, seed=0))


def test_calibrated_meets_its_targets_on_warcup(calibrated):
    indexed, truth = split("warcup")
    calls = calibrated.classify(truth.residues)
    counts = count_verdicts(calls, indexed.reference, truth, [calibrated.cutoffs])[0]
    genus, species = map(measures, counts[-2:])
    sintax = Classifier(indexed, Options(method="sintax")).classify(truth.residues)
    assert species["accuracy"] >= 0.83
    assert species["overclassification_rate"] <= 0.18
    assert 100 * genus["accuracy"] >= accuracy(sintax, indexed, truth, 0.6)[-2] >= 95.7


@pytest.mark.parametrize("reads", ["full", "250bp"])
def test_confidence_is_the_chance_of_being_right(reads, calibrated):
    indexed, truth = split("warcup")
    calls = calibrated.classify(warcup_queries(reads))
    proposed = [indexed.reference.lineages[record] for record in calls.records]
    right = np.array([one == other for one, other in zip(proposed, truth.lineages, strict=True)])
    confidence = calls.confidence[:, -1]
    bins = np.digitize(confidence, [0.3, 0.6, 0.9])
    for number in range(4):
        chosen = bins == number
        assert right[chosen].mean() == pytest.approx(confidence[chosen].mean(), abs=0.08)


def test_the_its2_amplicons_of_a_removed_phylum_get_no_other():
    whole = split("warcup")[0].reference
    amplicons = tuple(record.partition("TCATCGAATCTTTG")[2] for record in whole.residues)
    reference = replace(whole, residues=amplicons).take(np.flatnonzero(list(map(len, amplicons))))
    removed = np.flatnonzero([lineage[1] == "Ascomycota" for lineage in reference.lineages])
    truth = reference.take(removed[::5])
    trials = run_trials(training_part(reference, removed), truth, {"": truth.residues}, Options())
    assert trials[""].by_rank()["phylum"]["overclassification_rate"] <= 0.02


def test_16s_genes_get_no_fungal_name(calibrated):
    assert not calibrated.classify(split("rdp")[1].residues[::5]).confidence[:, 1:].round().any()


@pytest.mark.parametrize("name", ["unite10", "unite7", "rdp"])
def test_calibrated_beats_sintax_at_the_lowest_rank_of_other_references(name):
    indexed, truth = split(name)
    ours, sintax = (
        run_trials(indexed.reference, truth, {"full": truth.residues}, Options(method=method))[
            "full"
        ].by_rank()[truth.ranks[-1]]
        for method in ("calibrated", "sintax")
    )
    assert ours["accuracy"] > sintax["accuracy"]
    assert ours["overclassification_rate"] < sintax["overclassification_rate"]
