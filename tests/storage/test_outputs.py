import json
import signal
import subprocess
import sys

import pytest
from workspaces import result_files

from dendrolab.errors import InputError
from dendrolab.storage.outputs import MANIFEST, atomic_file, publish


def visible(folder):
    return {name: content for name, content in result_files(folder).items() if name[0] != "."}


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_bytes(b"old")
    with pytest.raises(RuntimeError), atomic_file(path) as handle:
        handle.write(b"half")
        raise RuntimeError
    assert result_files(tmp_path) == {"table.tsv": b"old"}


def test_a_rerun_removes_its_own_stale_files_only(tmp_path):
    publish(tmp_path, {"a.tsv": b"1", "trees/old.nwk": b"1"}, owner="sweep")
    publish(tmp_path, {"cells.tsv": b"other flow"}, owner="cells")
    (tmp_path / "notes.txt").write_bytes(b"mine")
    publish(tmp_path, {"a.tsv": b"2"}, owner="sweep")
    assert visible(tmp_path) == {"a.tsv": b"2", "cells.tsv": b"other flow", "notes.txt": b"mine"}
    assert not (tmp_path / "trees").exists()


def test_a_users_file_is_never_overwritten(tmp_path):
    (tmp_path / "cells.tsv").write_bytes(b"the input")
    with pytest.raises(InputError, match=r"cells\.tsv was not written by dendrolab"):
        publish(tmp_path, {"report.html": b"", "cells.tsv": b"new"}, owner="cells")
    assert visible(tmp_path) == {"cells.tsv": b"the input"}


def test_a_manifest_cannot_name_files_outside_its_folder(tmp_path):
    outside, folder = tmp_path / "precious", tmp_path / "results"
    outside.write_bytes(b"keep")
    folder.mkdir()
    (folder / MANIFEST).write_text(json.dumps({"../precious": "sweep", str(outside): "sweep"}))
    publish(folder, {"a.tsv": b""}, owner="sweep")
    assert outside.read_bytes() == b"keep"


KILLED_WHILE_MOVING = """
import os, signal, sys
from pathlib import Path
from dendrolab.storage.outputs import publish

def move_or_die(source, target):
    if target.name == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    os.replace(source, target)

Path.replace = move_or_die
publish(Path(sys.argv[1]), {"a.tsv": b"1", "trees/b.nwk": b"1"}, owner="sweep")
"""


@pytest.mark.parametrize("fatal_file", [MANIFEST, "a.tsv", "b.nwk"])
def test_the_next_publish_clears_what_a_killed_one_left(tmp_path, fatal_file):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MOVING, tmp_path, fatal_file])
    assert killed.returncode == -signal.SIGKILL
    publish(tmp_path, {"c.tsv": b"2"}, owner="sweep")
    assert {path.name for path in tmp_path.iterdir()} - {".dendrolab-lock"} == {MANIFEST, "c.tsv"}


def test_only_partial_files_of_dead_processes_are_cleared(tmp_path):
    (tmp_path / ".notes.partial").write_bytes(b"mine")
    with atomic_file(tmp_path / "slow") as slow, atomic_file(tmp_path / "quick") as quick:
        slow.write(b"1")
        quick.write(b"2")
    assert result_files(tmp_path) == {".notes.partial": b"mine", "slow": b"1", "quick": b"2"}
