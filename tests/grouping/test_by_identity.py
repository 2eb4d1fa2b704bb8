import numpy as np
import pytest
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st

from dendrolab import Sequences, find_groups
from dendrolab.align.identity import PairAligner
from dendrolab.core.identifiers import numbered_ids
from dendrolab.errors import InputError
from dendrolab.grouping.by_identity import leaders_at

LETTERS = {"protein": "ACDEFGHIKLMNPQRSTVWY", "dna": "ACGT"}


def changed(sequence, places):
    return "".join("AC"[x == "A"] if at in places else x for at, x in enumerate(sequence))


@given(st.sampled_from(list(LETTERS)), st.sampled_from([80, 90, 97, 100]), st.integers(0, 999))
def test_members_reach_the_identity_and_leaders_do_not(alphabet, percent, seed):
    random = np.random.default_rng(seed)
    rows = ["".join(random.choice(list(LETTERS[alphabet]), 200)) for _ in range(3)]
    for _ in range(20):
        parent = rows[random.integers(len(rows))]
        child = changed(parent, random.choice(200, random.integers(12)))[random.integers(9) :]
        rows.append(reverse_complement(child) if alphabet == "dna" else child)
    sequences = Sequences(numbered_ids(len(rows)), rows, alphabet)
    leaders, aligner = leaders_at(sequences, percent), PairAligner(sequences)
    led = aligner.overlaps(list(enumerate(leaders.tolist())))
    assert (100 * led.identity_of_shorter >= percent - 1e-6).all()
    assert (led.lengths[:, 0] <= led.lengths[:, 1]).all()
    chosen = np.unique(leaders).tolist()
    apart = aligner.overlaps([(a, b) for a in chosen for b in chosen if a < b])
    assert (100 * apart.identity_of_shorter < percent).all()


@pytest.mark.parametrize(("identity", "expected"), [(90, [1, 1, 2, 1]), (0.89, [1] * 4)])
def test_the_headline_is_the_groups_at_that_identity(identity, expected):
    first = "".join(np.random.default_rng(0).choice(list(LETTERS["protein"]), 101))
    proteins = {
        "a": first,
        "b": changed(first[:100], range(5, 100, 10)),
        "c": changed(first[:100], range(8, 96, 8)),
        "d": first[20:60],
    }
    groups = find_groups(proteins, identity=identity, linkage="average")
    assert groups.clusters["cluster"].tolist() == expected
    assert groups.cluster_summary.query("headline").representative.iloc[0] == "a"


@pytest.mark.parametrize("options", [{"identity": 5}, {"identity": 101}, {"identity": 90, "k": 2}])
def test_an_impossible_identity_is_refused(options):
    with pytest.raises(InputError, match="identity"):
        find_groups(["MKV", "MKL"], **options)
