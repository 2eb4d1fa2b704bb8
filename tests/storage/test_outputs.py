"""The rule for writing, on single files and in the commands that write them."""

import subprocess

import pytest
from workspaces import families, visible_files, write_fasta

from dendrolab.errors import OutputError
from dendrolab.storage.outputs import OutputFile
from support import DENDROLAB, dendrolab


def write(path, content):
    output = OutputFile(path)
    with output.open() as handle:
        handle.write(content)
    return output.notes


def test_our_own_file_and_an_empty_one_are_replaced(tmp_path):
    (tmp_path / "hits.tsv").touch()
    assert write(tmp_path / "hits.tsv", b"1") == write(tmp_path / "hits.tsv", b"2") == []
    assert visible_files(tmp_path) == {"hits.tsv": b"2"}


def test_every_edit_is_kept(tmp_path):
    path = tmp_path / "hits.tsv"
    write(path, b"1")
    for edit in (b"first edit", b"second edit"):
        path.write_bytes(edit)
        (note,) = write(path, b"2")
    assert "hits.edited-2.tsv" in note
    assert visible_files(tmp_path) == {
        "hits.tsv": b"2",
        "hits.edited.tsv": b"first edit",
        "hits.edited-2.tsv": b"second edit",
    }


def test_a_file_that_appears_during_the_work_is_not_overwritten(tmp_path):
    path = tmp_path / "hits.tsv"
    with pytest.raises(OutputError, match="not written by"), OutputFile(path).open():
        path.write_bytes(b"mine")
    assert visible_files(tmp_path) == {"hits.tsv": b"mine"}


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_refused_under_any_name(tmp_path, link):
    write(tmp_path / "in.tsv", b"1")
    getattr(tmp_path / "out.tsv", link)(tmp_path / "in.tsv")
    with pytest.raises(OutputError, match="is an input"):
        OutputFile(tmp_path / "out.tsv", inputs=[tmp_path / "in.tsv"])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("matrix -t x_score_matrix.tsv -o x", "x_score_matrix.tsv is an input"),
        ("align b.faa --out a.faa", "a.faa was not written by dendrolab"),
        ("align absent.faa --out a.faa/hits.tsv", "a.faa is a file, not a folder"),
        ("classify b.faa --reference absent.fa --out a.faa", "a.faa was not written by dendrolab"),
    ],
)
def test_commands_refuse_before_they_read(tmp_path, command, cause):
    (tmp_path / "x_score_matrix.tsv").write_text("a\tb\t50\nb\tc\t20\n")
    for name in ("a.faa", "b.faa"):
        write_fasta(tmp_path / name, families([3]))
    before = visible_files(tmp_path)
    assert cause in dendrolab(*command.split(), cwd=tmp_path, check=False).stderr
    assert visible_files(tmp_path) == before


def test_standard_output_is_added_to_the_file_that_the_shell_opened(tmp_path):
    write_fasta(tmp_path / "a.faa", families([2]))
    (tmp_path / "all.tsv").write_text("earlier\n")
    with (tmp_path / "all.tsv").open("a") as table:
        command = [*DENDROLAB, "align", "a.faa", "--out", "/dev/stdout"]
        subprocess.run(command, cwd=tmp_path, stdout=table, check=True)
    assert (tmp_path / "all.tsv").read_text().startswith("earlier\nf0_0\t")
