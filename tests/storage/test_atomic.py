import pytest
from workspaces import result_files

from dendrolab.storage.atomic import atomic_file


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_bytes(b"old")
    with pytest.raises(RuntimeError), atomic_file(path) as handle:
        handle.write(b"half")
        raise RuntimeError
    assert result_files(tmp_path) == {"table.tsv": b"old"}


def test_only_partial_files_of_dead_processes_are_cleared(tmp_path):
    (tmp_path / ".notes.partial").write_bytes(b"mine")
    with atomic_file(tmp_path / "slow") as slow, atomic_file(tmp_path / "quick") as quick:
        slow.write(b"1")
        quick.write(b"2")
    assert result_files(tmp_path) == {".notes.partial": b"mine", "slow": b"1", "quick": b"2"}
