import gzip

import pytest


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Save text or bytes under a name, gzipped if the name says so, and return the path."""
    folder = tmp_path_factory.mktemp("inputs")

    def save(content, name="input.txt"):
        raw = content.encode() if isinstance(content, str) else content
        (folder / name).write_bytes(gzip.compress(raw) if name.endswith(".gz") else raw)
        return folder / name

    return save
