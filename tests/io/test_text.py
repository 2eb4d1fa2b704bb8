import pytest
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.errors import InputError
from dendrolab.io import text
from dendrolab.io.text import open_text


def read(path):
    with open_text(path) as handle:
        return handle.read()


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_unicode_is_read_as_it_was_written(write, content):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read(write(content.encode(encoding))) == content
    assert read(write(f"\ufeff{content}".encode("utf-16-be"), "big.gz")) == content


def test_each_letter_of_windows_1252_is_read_alone(write):
    for letter in bytes(range(128, 256)).decode("cp1252", errors="ignore"):
        for content in (f"id,x\na{letter}b,1\n", f">a {letter}"):
            assert read(write(content.encode("cp1252"))) == content


@pytest.mark.parametrize("sample", range(4, 12))
def test_utf_8_stays_so_wherever_the_sample_ends(write, monkeypatch, sample):
    monkeypatch.setattr(text, "ENCODING_SAMPLE_BYTES", sample)
    assert read(write("abü€試料ü\n")) == "abü€試料ü\n"


def test_another_encoding_past_the_sample_is_named(write, monkeypatch):
    monkeypatch.setattr(text, "ENCODING_SAMPLE_BYTES", 8)
    with pytest.raises(InputError, match=r"not UTF-8 throughout .*ller.*save it as UTF-8"):
        read(write("id,name\n1,Müller\n".encode("cp1252")))
