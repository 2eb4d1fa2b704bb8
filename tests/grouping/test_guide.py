"""A few known labels choose the cut; other labels never do."""

import numpy as np
import pytest

from dendrolab import find_groups
from dendrolab.errors import InputError

# Eight clumps in a row, at ever wider gaps, so that any number of groups could be meant.
CLUMP = np.arange(160) % 8
POINTS = (1.5**CLUMP * 30)[:, np.newaxis] + np.random.default_rng(0).normal(size=(160, 2))


@pytest.mark.parametrize("classes", [3, 5, 7])
def test_the_guide_picks_the_cut_names_the_groups_and_is_not_scored(classes):
    truth = {item: f"kind{max(clump, 8 - classes)}" for item, clump in enumerate(CLUMP)}
    guide = {item: truth[item] for item in range(40)}
    spoilt = truth | dict.fromkeys(guide, "wrong")
    groups = find_groups(dict(enumerate(POINTS)), labels=spoilt, guide=guide)
    assert groups.levels.query("headline").filter(like="ari.").iloc[0, 0] == 1
    leading = groups.cluster_summary.query("headline")
    assert set(leading["name"]) == set(truth.values())
    assert leading["support"].min() > 0.8


def test_labels_alone_steer_nothing():
    assert find_groups(POINTS, labels=list(CLUMP)).clusters.equals(find_groups(POINTS).clusters)


def test_a_guide_that_cannot_choose_is_refused():
    rows = dict(enumerate(POINTS))
    with pytest.raises(InputError, match="at least two classes"):
        find_groups(rows, guide={0: "a", 1: "a"})
    with pytest.raises(InputError, match="not both"):
        find_groups(rows, guide={0: "a", 1: "b"}, k=2)
