"""Marker gene sequences, such as ITS or 16S, streamed from a file or from Python objects."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

from dendrolab.align.shortlist import LONGEST_QUERY
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io.fasta import Entry, read_entries
from dendrolab.io.residues import Cleaner
from dendrolab.io.text import FilePath, excerpt

Markers = FilePath | Sequences | Mapping[Any, Any] | Iterable[Any]
"""A FASTA or FASTQ file, sequences by header (a dict or a Series), Biopython records or strings."""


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
    """A plain string among the sequences is called by its number, from 1."""
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

    if isinstance(source, Sequences):
        source = dict(zip(source.ids, source.residues, strict=True))
    if isinstance(source, SeqRecord):
        source = [source]
    keyed = hasattr(source, "items")
    number = 0
    for number, (header, held) in enumerate(source.items() if keyed else enumerate(source, 1), 1):
        if isinstance(held, SeqRecord):
            whole = held.description.startswith(str(held.id))
            header, held = held.description if whole else header if keyed else held.id, held.seq
        if not isinstance(held, str | Seq | MutableSeq):
            raise InputError(f"{excerpt(str(header))} is a {type(held).__name__}, not a sequence")
        yield Entry(str(header), str(held), number)
    if not number:
        raise InputError("no sequences were given")
