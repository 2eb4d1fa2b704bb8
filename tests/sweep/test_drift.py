import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.core.partition import Partition
from dendrolab.core.results import Grouping
from dendrolab.sweep.drift import clusters_of, measure_drift, renumbered


def clusters(*groups):
    return {name: number for number, group in enumerate(groups, 1) for name in group}


def carried(before, after):
    partition = Partition(tuple(after), np.array(list(after.values())))
    medoids = {number: name for name, number in after.items() if number}
    grouping = renumbered(Grouping(partition, np.ones(len(after)), {}, medoids), before)
    result = clusters_of(grouping.partition)
    assert all(result[name] == number for number, name in grouping.representatives.items())
    return result


def test_each_kind_of_change_is_told_apart():
    before = clusters("abcde", "fgh", "ij", "klmn", "opqZ")
    after = carried(before, clusters("fghij", "opqn+", "de", "abc", "klm"))
    drift = measure_drift(before, after)
    assert (drift.added, drift.removed, drift.moved) == (["+"], ["Z"], ["n"])
    assert drift.split == {1: [1, 6]}
    assert drift.merged == {2: [2, 3]}
    assert ["moved", "n", 4, 5] in drift.rows()
    assert 0 < drift.agreement < 1


def test_an_item_that_loses_its_cluster_has_moved():
    before = clusters("abc", "de")
    assert measure_drift(before, carried(before, before | {"c": 0})).moved == ["c"]


assignments = st.dictionaries(
    st.text("abcdefgh", min_size=1, max_size=2), st.integers(0, 5), min_size=2
)


@given(assignments, st.permutations(range(1, 6)))
def test_renumbering_alone_is_no_change(before, shuffled):
    after = {name: [0, *shuffled][number] for name, number in before.items()}
    assert carried(before, after) == before


@given(assignments, assignments)
def test_carrying_numbers_over_never_changes_the_groups(before, after):
    result = carried(before, after)
    pairs = {(after[name], result[name]) for name in after}
    assert len(pairs) == len(set(after.values())) == len(set(result.values()))
    assert all((old == 0) == (new == 0) for old, new in pairs)
