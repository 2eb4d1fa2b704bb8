import pickle
from dataclasses import replace

import numpy as np
import pytest
from simulated_proteins import simulate_families

from dendrolab import find_groups
from dendrolab.core.dataset import Dataset
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.results import LEVELS
from dendrolab.core.sequences import Sequences
from dendrolab.core.steps import Steps
from dendrolab.errors import InputError
from dendrolab.grouping import parts
from dendrolab.sweep.analysis import analyse
from dendrolab.sweep.plan import plan_sweep
from dendrolab.sweep.settings import SweepSettings
from dendrolab.validate.agreement import adjusted_rand, with_singletons

QUICK = {"metric": "evidence", "algorithm": "hclust", "max_k": 3}


class Workers(Steps):
    """Cuts the work as for two workers, whose arguments travel as bytes."""

    remote_slots = 2

    def spread(self, step, /, *args, progress=None, **kwargs):
        return super().spread(step, *pickle.loads(pickle.dumps(args)), **kwargs)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(parts, "_BATCH", 100)
    monkeypatch.setattr(parts, "_SAMPLE", 120)


def answer_for(sequences, steps=Steps(), **options):  # noqa: B008
    settings = SweepSettings(inputs="unused", **QUICK, **options)
    return analyse(Dataset("set", sequences), settings, steps).answer


def clusters(answer, level="coarse"):
    return with_singletons(answer.levels[level].partition.clusters)


def test_the_sparse_path_finds_the_families_as_the_exact_one_does():
    sequences, families = simulate_families(300)
    sparse, exact = answer_for(sequences, sparse=True), answer_for(sequences)
    assert adjusted_rand(families, clusters(sparse)) > 0.98
    headlines = (clusters(one, one.headline_level) for one in (exact, sparse))
    assert adjusted_rand(*headlines) > 0.95
    assert (sparse.unrelated == (np.bincount(families)[families] == 1)).all()
    for level in LEVELS:
        assert adjusted_rand(clusters(exact, level), clusters(sparse, level)) > 0.95
    in_tree_order = clusters(sparse)[sparse.tree.leaf_order]
    assert np.count_nonzero(np.diff(in_tree_order)) + 1 == len(set(in_tree_order))


def test_workers_give_the_same_answer():
    sequences, _ = simulate_families(300)
    alone, shared = (answer_for(sequences, steps, sparse=True) for steps in (Steps(), Workers()))
    assert shared.tree.newick(shared.node_support) == alone.tree.newick(alone.node_support)
    assert shared.headline.item_support.tolist() == alone.headline.item_support.tolist()


def test_a_part_that_is_too_large_follows_its_sample(monkeypatch, tmp_path):
    monkeypatch.setattr(parts, "LARGEST_PART", 20)
    sequences, families = simulate_families(200, mean_size=25)
    doubled = replace(sequences, ids=numbered_ids(400), residues=sequences.residues * 2)
    groups = find_groups(doubled, sparse=True, **QUICK)
    found = groups.clusters["coarse"].loc[list(range(1, 401))].to_numpy()
    assert adjusted_rand(np.tile(families, 2), with_singletons(found)) == 1
    assert any(note.startswith("Approximated") for note in groups.notes)
    assert groups.save(tmp_path).is_file()


def test_a_chain_of_shared_domains_does_not_make_one_part():
    first, second = np.triu_indices(40, 1)
    # Fifty cliques, each with one link to the next.
    pairs = [(first + start, second + start) for start in range(0, 2000, 40)]
    pairs.append((np.arange(39, 1999, 40), np.arange(40, 2000, 40)))
    first, second = map(np.concatenate, zip(*pairs, strict=True))
    evidence = np.where(first // 40 == second // 40, 300.0, 100.0)
    assert (
        adjusted_rand(parts.find_parts(2000, first, second, evidence), np.arange(2000) // 40) == 1
    )


def test_strangers_have_no_groups_and_copies_have_one(tmp_path):
    strangers, _ = simulate_families(60, mean_size=1)
    groups = find_groups(strangers, sparse=True, **QUICK)
    assert not groups.has_groups and not groups.clusters["cluster"].any()
    assert groups.save(tmp_path).is_file()
    copies = Sequences(numbered_ids(30), strangers.residues[:1] * 30)
    assert set(find_groups(copies, sparse=True, **QUICK).clusters["cluster"]) == {1}


@pytest.mark.parametrize(
    ("count", "mean_size", "options", "by_parts", "by_representatives"),
    [
        (3000, 8, {}, False, False),
        (21_000, 8, {}, True, False),
        (21_000, 8, {"k": 5}, False, True),
        (21_000, 5000, {}, False, True),
    ],
)
def test_the_path_follows_the_cost(count, mean_size, options, by_parts, by_representatives):
    sequences, _ = simulate_families(count, mean_size=mean_size, length=100)
    plan = plan_sweep(sequences, SweepSettings(inputs="unused", **options))
    assert (plan.by_parts, plan.by_representatives) == (by_parts, by_representatives)


@pytest.mark.parametrize("option", [{"k": 2}, {"metric": "edit"}, {"exact": True}])
def test_sparse_is_refused_where_it_cannot_work(option):
    with pytest.raises(InputError, match="sparse"):
        find_groups(simulate_families(10)[0], sparse=True, **option)
