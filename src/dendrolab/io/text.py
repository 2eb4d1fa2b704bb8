"""The one place that opens text files: plain or gzipped, with any line ending."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TextIO

from dendrolab.core.limits import MAX_FILE_BYTES
from dendrolab.errors import InputError, TooLargeError

FilePath = str | PathLike[str]

GZIP_MAGIC = b"\x1f\x8b"
ENCODING_SAMPLE_BYTES = 16 * 2**20

_NOT_ASCII = bytes(range(128, 256))
_DROPPING_THE_MARK = {
    "utf-8": "utf-8-sig",
    "utf-16le": "utf-16",
    "utf-16be": "utf-16",
    "windows-1252": "windows-1252",
}


def checked_path(path: FilePath) -> Path:
    """The path of a file that exists and is within the size limit."""
    file = Path(path)
    if not file.exists():
        raise InputError(f"{file}: no such file")
    if file.is_dir():
        raise InputError(f"{file}: this is a folder, not a file")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise TooLargeError(f"{file}: larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
    return file


@contextmanager
def open_text(path: FilePath) -> Iterator[TextIO]:
    """Open a file for reading. Damaged or undecodable content raises `InputError` when met."""
    with checked_path(path).open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
        try:
            buffered = io.BufferedReader(stream, ENCODING_SAMPLE_BYTES)
            with io.TextIOWrapper(buffered, _encoding(path, buffered.peek())) as text:
                yield text
        except UnicodeDecodeError as error:
            near = error.object[max(0, error.start - 20) : error.start + 10]
            raise InputError(
                f"{path}: not {error.encoding.upper()} throughout (near {near!r}); save it as UTF-8"
            ) from None
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path}: the gzip data are damaged or cut short ({error})") from None


def _encoding(path: FilePath, start: bytes) -> str:
    """What a byte-order mark says, or else UTF-8 where that fits, or else Windows-1252."""
    from bs4 import UnicodeDammit

    # The sample must neither end inside a character nor be empty.
    whole = start if len(start) < ENCODING_SAMPLE_BYTES else start.rstrip(_NOT_ASCII)
    decoded = UnicodeDammit(whole + b"  ", user_encodings=["utf-8", "windows-1252"])
    encoding = _DROPPING_THE_MARK.get(decoded.original_encoding or "")
    if encoding is None or "\0" in (decoded.unicode_markup or ""):
        raise InputError(f"{path}: not a text file; save it as UTF-8 text, plain or gzipped")
    return encoding


def first_lines(path: FilePath, count: int, skipped: str = "$") -> str:
    """The first lines that do not start with the pattern `skipped`, without outer spaces."""
    with open_text(path) as handle:
        kept = (line for line in map(str.strip, handle) if not re.match(skipped, line))
        return "".join(f"{line}\n" for line in islice(kept, count))


def stem_of(path: Path) -> str:
    """The file's name without its ending, or its two endings if it is gzipped."""
    return Path(path.name.removesuffix(".gz")).stem


def sha256_of(path: Path) -> str:
    with path.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def excerpt(text: str, most: int = 40) -> str:
    """Users' text, quoted and shortened for a one-line message."""
    return repr(text if len(text) <= most else text[:most] + "...")


def note_line(lines: dict[str, int], name: str, line: int, path: FilePath) -> None:
    """Add an identifier's line to `lines`, refusing one that is empty or already there."""
    if not name:
        raise InputError(f"{path}, line {line}: the identifier is missing")
    if name in lines:
        raise InputError(
            f"{path}: duplicate identifier {excerpt(name, 100)} on lines {lines[name]} and {line}"
        )
    lines[name] = line
