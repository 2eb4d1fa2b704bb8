import copy
import hashlib
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from dendrolab.errors import InputError
from dendrolab.io import catalogue
from dendrolab.io.fasta import read_fasta
from dendrolab.sweep.readers.inputs import read_dataset
from support import public_data

FILE = "study/sequences/ABC.faa"
CONTENT = b">ABC1-a\nMKTAYIAKQR\n>ABC2-b\nMKVLEEPF\n"


def sizes(dataset, level):
    return Counter(dataset.labels[level].values())


def test_globins_need_no_download(monkeypatch):
    monkeypatch.delenv("DENDROLAB_DATA", raising=False)
    globins = read_dataset("globins")
    assert len(globins.data) == 630
    assert sizes(globins, "class").most_common(3) == [("HBA", 235), ("HBB", 233), ("MYG", 71)]


def test_public_sets_and_their_labels():
    cleaned = read_fasta(public_data("study/sequences/H1_seqs.faa"))
    h1 = read_dataset("h1")
    assert (h1.data.ids, h1.data.residues) == (cleaned.ids, cleaned.residues)
    assert sizes(h1, "protein") == {"H1": 39, "H2B": 18, "H2A": 8, "other": 35}
    assert sizes(h1, "clade")["Fungi"] == 25
    assert sizes(read_dataset("h1", ids="full", first=30), "clade").total() == 30
    assert set(sizes(read_dataset("abc"), "family").values()) == {25}
    assert len(read_dataset("cytc").data) == 100
    genes = read_dataset("genes311").data
    assert (len(genes), genes.alphabet) == (311, "dna")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a loopback server, standing in for every origin, offers as the ABC set."""
    (tmp_path / "data").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    contents = copy.deepcopy(catalogue._contents())
    address = f"http://127.0.0.1:{server.server_port}"
    contents["origins"] = dict.fromkeys(contents["origins"], address)
    contents["files"][FILE]["sha256"] = hashlib.sha256(CONTENT).hexdigest()
    monkeypatch.setattr(catalogue, "_contents", lambda: contents)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("DENDROLAB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield tmp_path / "data" / "ABC.faa"
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(served):
    served.write_bytes(CONTENT)
    assert read_dataset("abc").labels == {"family": {"ABC1-a": "ABC1", "ABC2-b": "ABC2"}}
    served.unlink()
    assert len(read_dataset("abc").data) == 2


def test_a_changed_download_is_refused(served):
    served.write_bytes(CONTENT + b"A")
    with pytest.raises(InputError, match="SHA-256 differs"):
        read_dataset("abc")


def test_one_message_says_what_is_needed_from_where_and_where_to_put_it(served):
    with pytest.raises(InputError, match="set DENDROLAB_DATA") as caught:
        catalogue.fetch(FILE, "study/hits/ABC_aling.tsv")
    assert f"{FILE}  from  http://127.0.0.1" in str(caught.value)
    assert "/results/ABC_aling.tsv" in str(caught.value)


def test_a_data_folder_is_checked_and_never_written(served, tmp_path, monkeypatch):
    served.write_bytes(CONTENT)
    monkeypatch.setenv("DENDROLAB_DATA", str(tmp_path / "mine"))
    with pytest.raises(InputError, match="lacks these files"):
        read_dataset("abc")
    copied = tmp_path / "mine" / FILE
    copied.parent.mkdir(parents=True)
    copied.write_bytes(CONTENT + b"A")
    with pytest.raises(InputError, match="is not the catalogue's"):
        read_dataset("abc")
