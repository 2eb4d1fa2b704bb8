"""Finding runs in a real store."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.core.record import Record
from dendrolab.errors import InputError
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking import tags
from dendrolab.tracking.history import find_run
from dendrolab.tracking.keys import mlflow_keys
from dendrolab.tracking.listing import list_runs
from dendrolab.tracking.store import Store
from dendrolab.tracking.tracker import Origin, Tracker

NO_FILTER = {"params": {}, "status": None, "answers": False, "experiment": None, "where": ""}


@pytest.fixture
def store(tmp_path):
    return Store(Workspace(tmp_path))


def log(store, *records, experiment="dendrolab"):
    tracker = Tracker(store, experiment, Origin("sweep", "flow run", "owner", {}, ".", {}))
    for record in records:
        tracker.log(record)


def listed(store, **filters):
    return [row["name"] for row in list_runs(store, **NO_FILTER | filters)]


def test_any_name_finds_its_own_run(store):
    names = ["a_b", "a'b", 'a"b', "a%b", "a\\b", "aéb", "a`b", "A_B", "x' OR name != '", "beef"]
    log(store, *(Record(name, {"dataset": name}) for name in names))
    for name in names:
        run = find_run(store, name)
        assert run.info.run_name == name
        assert find_run(store, run.info.run_id[:8]).info.run_id == run.info.run_id
        assert listed(store, params={"dataset": name}) == [name]


def test_a_search_reads_only_the_runs_that_it_finds(store, monkeypatch):
    method = Record("method", {"dataset": "new"}, tags={tags.KIND: "method"})
    answer = Record("old", {"dataset": "old"}, tags={tags.KIND: "answer"})
    log(store, answer, Record("of no kind"), *[method] * 5)
    search, read = store.client.search_runs, []

    def counted(*arguments, **options):
        read.extend(page := search(*arguments, **options))
        return page

    monkeypatch.setattr(store.client, "search_runs", counted)
    find_run(store, find_run(store, "old").info.run_id[:6])
    assert listed(store, params={"dataset": "old"}) == ["old"]
    assert listed(store, answers=True) == ["of no kind", "old"]
    assert listed(store, status="failed") == []
    assert len(read) == 5


def test_a_run_is_found_behind_a_thousand_newer_experiments(store):
    log(store, Record("old"))
    with closing(sqlite3.connect(store.workspace.database)) as connection, connection:
        connection.executemany(
            "INSERT INTO experiments (name, artifact_location, lifecycle_stage, creation_time) "
            "VALUES (?, '/elsewhere', 'active', 9e12)",
            [(f"newer {number}",) for number in range(1001)],
        )
    assert find_run(store, "old")


def test_a_deleted_experiments_name_leads_to_its_successor(store):
    log(store, Record("first"), experiment="work")
    store.client.delete_experiment(store.find_experiment("work"))
    with pytest.raises(InputError, match="no experiment 'work'"):
        store.find_experiment("work")
    log(store, Record("second"), experiment="work")
    assert listed(store, experiment="work") == ["second"]


def test_a_bad_filter_is_the_users_error(store):
    with pytest.raises(InputError, match="--where 'silhouette >'"):
        listed(store, where="silhouette >")


def test_label_columns_that_differ_in_a_sign_keep_their_own_metrics(store):
    log(store, Record("cells", metrics={"ari.CD4+": 0.25, "ari.CD4*": 0.5, "ari.a (b)": 1}))
    assert find_run(store, "cells").data.metrics == {
        "ari.CD4_plus_sign": 0.25,
        "ari.CD4_asterisk": 0.5,
        "ari.a _b_": 1,
    }


@given(st.sets(st.text("a_+*\0\1", min_size=1, max_size=3)), st.sampled_from([0, 248]))
def test_distinct_names_get_distinct_keys(endings, length):
    keys = mlflow_keys({"x" * length + ending for ending in endings})
    assert len(set(keys.values())) == len(endings)
    assert all(len(key) <= 250 and key.replace("-", "").isidentifier() for key in keys.values())
