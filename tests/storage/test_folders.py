"""The rule for writing, on folders of results."""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from workspaces import visible_files

from dendrolab.errors import OutputError
from dendrolab.storage.folders import Subject, results_folder
from dendrolab.storage.manifest import MANIFEST

HERE = Path()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def place(source, *, out=None, flow="sweep", **options):
    return results_folder(out, Subject(flow, Path(source).stem, [Path(source)]), **options)


def home(source, **options):
    folder = place(source, **options)
    folder.publish({"a.tsv": str(source).encode()})
    return str(folder.path)


def test_each_path_has_a_folder_of_its_own_and_returns_to_it():
    homes = {
        "a/outs/p.faa": "results/p",
        "b/outs/p.faa": "results/b_p",
        "c/b/outs/p.faa": "results/b_p-2",
        "a/outs/p.fna": "results/p_fna_p",
    }
    assert {source: home(source) for source in homes} == homes
    assert home("a/outs/p.faa", flow="cells") == "results/cells_p"
    assert home(Path.cwd() / "b/outs/p.faa") == "results/b_p"
    shutil.rmtree("results/p")
    assert home("c/b/outs/p.faa") == "results/b_p-2"


def test_a_moved_project_and_a_link_to_newer_data_are_reruns(tmp_path):
    Path("p.faa").symlink_to("release-1.faa")
    home("p.faa")
    with chdir(shutil.copytree(HERE, tmp_path / "moved", symlinks=True)):
        Path("p.faa").unlink()
        Path("p.faa").symlink_to("release-2.faa")
        assert home("p.faa") == "results/p"


def test_a_rerun_removes_its_own_stale_files_only():
    place("p.faa", out=HERE).publish({"a.tsv": b"1", "trees/old.nwk": b"1"})
    place("sample", out=HERE, flow="cells").publish({"cells.tsv": b"other flow"})
    Path("notes.txt").write_bytes(b"mine")
    assert place("p.faa", out=HERE).publish({"a.tsv": b"2"}) == []
    assert visible_files(HERE) == {"a.tsv": b"2", "cells.tsv": b"other flow", "notes.txt": b"mine"}
    assert not Path("trees").exists()


def test_edited_files_are_kept_whether_or_not_they_are_written_again():
    place("p.faa", out=HERE).publish({"a.tsv": b"1", "stale.tsv": b"1"})
    for name in ("a.tsv", "stale.tsv"):
        Path(name).write_bytes(b"edit")
    assert len(place("p.faa", out=HERE).publish({"a.tsv": b"2"})) == 2
    assert visible_files(HERE) == {
        "a.tsv": b"2",
        "a.edited.tsv": b"edit",
        "stale.edited.tsv": b"edit",
    }


def test_another_data_sets_results_make_way_in_an_explicit_folder():
    place("A", out=Path("out")).publish({"cells.tsv": b"A", "figures/a.png": b"A"})
    (note,) = place("B", out=Path("out")).publish({"cells.tsv": b"B"})
    assert note.endswith("now in out/A")
    assert visible_files(Path("out")) == {
        "cells.tsv": b"B",
        "A/cells.tsv": b"A",
        "A/figures/a.png": b"A",
    }


def test_a_users_file_is_refused_before_the_work_and_after():
    Path("cells.tsv").write_bytes(b"the input")
    with pytest.raises(OutputError, match=r"cells\.tsv was not written by dendrolab"):
        place("A", out=HERE, expected=["cells.tsv"])
    with pytest.raises(OutputError, match=r"cells\.tsv was not written by dendrolab"):
        place("A", out=HERE).publish({"report.html": b"", "cells.tsv": b"new"})
    assert visible_files(HERE) == {"cells.tsv": b"the input"}


def test_an_earlier_result_that_is_now_an_input_is_refused():
    home("p.faa")
    with pytest.raises(OutputError, match="is an input"):
        place("p.faa", inputs=[Path("results/p/a.tsv")])


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"a.tsv": 1}', b"\xff\x00"])
def test_a_damaged_manifest_is_named(content):
    Path(home("p.faa"), MANIFEST).write_bytes(content)
    with pytest.raises(OutputError, match=f"results/p/{MANIFEST} is damaged"):
        place("p.faa")


def test_a_manifest_cannot_name_files_outside_its_folder(tmp_path):
    outside = tmp_path / "precious"
    outside.write_bytes(b"keep")
    Path("link").symlink_to(tmp_path)
    names = ["../precious", str(outside), "link/precious"]
    Path(MANIFEST).write_text(json.dumps(dict.fromkeys(names, "sweep")))
    assert place("p.faa", out=HERE).publish({"a.tsv": b""}) == []
    assert outside.read_bytes() == b"keep"


SOURCES = st.sampled_from(["a/p.faa", "b/p.faa", "p.faa", "q.faa"])
STEPS = st.tuples(SOURCES, st.sampled_from(["sweep", "cells"]), st.booleans(), st.booleans())


@given(st.lists(STEPS, max_size=8))
def test_every_edit_and_each_subjects_last_result_survive(steps):
    latest, edits = {}, set()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for number, (source, flow, explicit, edit) in enumerate(steps):
            folder = place(source, flow=flow, out=Path("results") if explicit else None)
            latest[source, flow] = f"result {number}".encode()
            folder.publish({"a.tsv": latest[source, flow], f"{flow}/b.tsv": b"b"})
            if edit:
                edits.add(content := f"edit {number}".encode())
                (folder.path / flow / "b.tsv").write_bytes(content)
        assert {*latest.values(), *edits} <= set(visible_files(HERE).values())


KILLED_WHILE_MOVING = """
import os, signal, sys
from pathlib import Path
from dendrolab.storage.folders import ResultsFolder, Subject

def move_or_die(source, target):
    if target.name == sys.argv[1]:
        os.kill(os.getpid(), signal.SIGKILL)
    os.replace(source, target)

Path.replace = move_or_die
ResultsFolder(Path(), Subject("sweep", "p", [Path("p")])).publish({"a.tsv": b"1", "t/b.nwk": b"1"})
"""


@pytest.mark.parametrize("fatal_file", [MANIFEST, "a.tsv", "b.nwk"])
def test_the_next_publish_clears_what_a_killed_one_left(fatal_file):
    place("p", out=HERE).publish({"a.tsv": b"0", "t/b.nwk": b"0"})
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MOVING, fatal_file])
    assert killed.returncode == -signal.SIGKILL
    place("p", out=HERE).publish({"c.tsv": b"2"})
    assert {path.name for path in HERE.iterdir()} - {".dendrolab-lock"} == {MANIFEST, "c.tsv"}
