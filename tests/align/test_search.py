import numpy as np
import pytest
from scipy.spatial.distance import squareform
from simulated_proteins import simulate_families

from dendrolab.align.all_pairs import align_all
from dendrolab.align.incremental import positions
from dendrolab.align.search import seeds
from dendrolab.align.search.links import Search, align_pairs
from dendrolab.align.search.seeds import scan_seeds
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.sequences import Sequences


def search(sequences, known=None, jobs=1):
    """The links, and how many pairs were aligned."""
    plan = Search(sequences, known)
    pairs = plan.candidates(map(scan_seeds, plan.scans(jobs)), jobs)
    return plan.assemble(pairs, map(align_pairs, pairs)), sum(len(job.queries) for job in pairs)


def table(links):
    return np.column_stack((links.first, links.second, links.raw)).tolist()


@pytest.fixture(scope="module")
def families():
    return simulate_families(300, divergence=0.45)


def test_relatives_are_found_with_exact_scores_and_strangers_are_not_aligned(families):
    sequences, labels = families
    links, aligned = search(sequences)
    items = positions(links.residues, sequences.residues)
    first, second = items[links.first], items[links.second]
    exact = squareform(align_all(sequences))
    assert links.raw.tolist() == exact[first, second].tolist()
    assert (links.raw >= 150).sum() >= 0.97 * (exact >= 150).sum() / 2 > 500
    assert (labels[first] != labels[second]).sum() < 0.002 * len(sequences) ** 2 / 2
    assert aligned == len(links.raw)


def test_any_division_of_the_work_finds_the_same(families, monkeypatch):
    whole = table(search(families[0])[0])
    monkeypatch.setattr(seeds, "_AT_ONCE", 2)
    assert table(search(families[0], jobs=11)[0]) == whole


def test_a_changed_set_aligns_only_its_new_pairs(families):
    sequences = families[0]
    known, _ = search(sequences.take(range(270)))
    changed = sequences.take(range(299, 19, -1))
    (again, aligned), (fresh, _) = search(changed, known), search(changed)
    assert table(again) == table(fresh)
    is_new = positions(fresh.residues, known.residues) < 0
    assert aligned == (is_new[fresh.first] | is_new[fresh.second]).sum() > 0
    assert search(changed, fresh)[1] == 0


@pytest.mark.parametrize(
    ("residues", "pairs"),
    [
        (["", "M", "XXXXXXXXXXXXXXXXXXXX", "X" * 50], 0),
        (["Q" * 3000, "Q" * 2999, "QS" * 900, "QS" * 901], 0),
        (["MKWCHEYPDGNRFLAVTSQIHW", "MKWCHEYPDGNRFLAVTSQIHWA"], 1),
        (["MKWCHEYPDGNRFL", "MKWCHEYPDGNRFI"], 1),
        (["MKWCHEYPDGNRFLXBZ*UAVTSQIHWMKC", "MKWCHEYPDGNRFLAAAAAAVTSQIHWMKC"], 1),
    ],
)
def test_short_plain_and_odd_sequences(residues, pairs):
    assert search(Sequences(numbered_ids(len(residues)), residues))[1] == pairs
