import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import dendrolab
from dendrolab.storage.cache import Cache
from dendrolab.storage.fingerprint import cache_key
from dendrolab.storage.workspace import Workspace
from dendrolab.sweep.settings import SweepSettings


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def printed_by(script, **env):
    command = [sys.executable, "-c", f"from dendrolab.storage.fingerprint import *; {script}"]
    return subprocess.check_output(command, env={**os.environ, **env}, text=True)


def test_keys_follow_content():
    values = np.arange(6.0)
    variants = [
        (values, ("a", "b")),
        (values + np.eye(6)[5] * 1e-15, ("a", "b")),
        (values.reshape(2, 3), ("a", "b")),
        (values.view(np.int64), ("a", "b")),
        (values, ("b", "a")),
        (values, ("ab",)),
    ]
    assert len({cache_key(*variant) for variant in variants}) == len(variants)
    assert cache_key(values, values) == cache_key(values.copy(), values.copy())


def test_keys_ignore_where_and_how_fast():
    def key(**options):
        return cache_key(SweepSettings(inputs="a.faa", **options))

    assert key() == key(out="elsewhere", threads=3, force=True)
    assert key() != key(seed=1)


def test_keys_hold_across_processes():
    script = "print(content_digest({'a', 'b', 'c', 'd'}, {'x': [1.5]}))"
    assert printed_by(script, PYTHONHASHSEED="1") == printed_by(script, PYTHONHASHSEED="2")


def test_any_change_to_the_code_changes_every_key(tmp_path):
    copy = tmp_path / "dendrolab"
    shutil.copytree(dendrolab.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
    before = printed_by("print(cache_key(1))", PYTHONPATH=str(tmp_path))
    with (copy / "cluster" / "divisive.py").open("a") as source:
        source.write("CHANGED = True\n")
    assert printed_by("print(cache_key(1))", PYTHONPATH=str(tmp_path)) != before


def test_a_damaged_entry_is_computed_again(workspace):
    cache = Cache(workspace)
    cache.save("key", list(range(100)))
    (cache.folder / "key").write_bytes((cache.folder / "key").read_bytes()[:50])
    assert cache.remember("key", lambda: "fresh") == "fresh"
    assert cache.remember("key", lambda: "unused") == "fresh"


def test_an_entry_that_still_unpickles_after_damage_is_not_used(workspace):
    cache = Cache(workspace)
    cache.save("key", np.ones(1000))
    with (cache.folder / "key").open("r+b") as entry:
        entry.seek(2048)
        entry.write(bytes(512))
    assert cache.load("key") is None


def test_an_entry_under_another_key_is_not_used(workspace):
    cache = Cache(workspace)
    cache.save("key", "value")
    (cache.folder / "key").rename(cache.folder / "other")
    assert cache.load("other") is None


@pytest.mark.parametrize("name", ["", "key"])
@pytest.mark.parametrize("mode", [0o770, 0o707])
def test_what_others_can_write_is_not_loaded(workspace, name, mode):
    Cache(workspace).save("key", "value")
    (Cache(workspace).folder / name).chmod(mode)
    assert Cache(workspace).load("key") is None
    assert bool(Cache(workspace).notes) == (name == "")


def test_another_user_does_not_load_our_cache(workspace, monkeypatch):
    ours = Cache(workspace)
    ours.save("key", "value")
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert Cache(workspace).folder != ours.folder
    assert ours.load("key") is Cache(workspace).load("key") is None


def test_the_cache_is_private_under_any_umask(workspace):
    usual = os.umask(0)
    try:
        Cache(workspace).save("key", "value")
    finally:
        os.umask(usual)
    assert Cache(workspace).load("key") == "value"


def test_force_replaces_what_is_stored(workspace):
    Cache(workspace).save("key", "old")
    assert Cache(workspace, force=True).remember("key", lambda: "new") == "new"
    assert Cache(workspace).load("key") == "new"


def test_the_least_recently_used_entry_goes_first(workspace, monkeypatch):
    monkeypatch.setenv("DENDROLAB_CACHE_GIB", str(2500 / 2**30))
    cache = Cache(workspace)
    for age, key in enumerate(["used", "unused"]):
        cache.save(key, bytes(1000))
        os.utime(cache.folder / key, (age, age))
    cache.load("used")
    cache.save("new", bytes(1000))
    cache.save("too large", bytes(3000))
    assert sorted(os.listdir(cache.folder)) == ["new", "used"]  # noqa: PTH208
    cache.clear()
    assert cache.size() == 0
