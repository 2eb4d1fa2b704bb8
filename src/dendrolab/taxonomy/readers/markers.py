"""Marker gene sequences, such as ITS or 16S, streamed from a file or from Python objects."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

from dendrolab.align.shortlist import LONGEST_QUERY
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io.fasta import Entry, read_entries
from dendrolab.io.held import HeldSequences, held_sequences
from dendrolab.io.residues import Cleaner
from dendrolab.io.text import FilePath, excerpt

Markers = FilePath | HeldSequences


def origin_of(source: object) -> str:
    """What a message calls the source."""
    return str(source) if isinstance(source, str | PathLike) else "what was given"


def read_markers(source: Markers) -> Iterator[Entry]:
    """Upper-case DNA without gaps. A record may be empty, as trimming leaves some reads."""
    origin = origin_of(source)
    entries = read_entries(source) if isinstance(source, str | PathLike) else _held(source)
    for header, written, line in entries:
        cleaner = Cleaner(origin, "dna", protein_hint="; only DNA and RNA can be classified")
        cleaned = written and cleaner.with_gaps(written, header, line)
        sequence = cleaned.replace("-", "")
        if len(sequence) > LONGEST_QUERY:
            raise TooLargeError(
                f"{origin}, line {line}: {excerpt(header)} has {len(sequence):,} bases; "
                f"the limit for a marker gene is {LONGEST_QUERY:,}"
            )
        yield Entry(header, sequence, line)


def _held(source: Any) -> Iterator[Entry]:
    number = 0
    for name, description, sequence, number in held_sequences(source):
        yield Entry(f"{name} {description}".rstrip(), sequence, number)
    if not number:
        raise InputError("no sequences were given")
