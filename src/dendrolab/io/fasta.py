"""FASTA and FASTQ, in and out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from dendrolab.core.limits import MAX_SEQUENCE_LENGTH, MAX_SEQUENCES
from dendrolab.core.sequences import Alphabet, Sequences
from dendrolab.errors import InputError, TooLargeError, unknown_choice
from dendrolab.io.residues import Cleaner, recognise_alphabet
from dendrolab.io.sequence_formats import read_records, sequence_format
from dendrolab.io.text import FilePath, excerpt, note_line, open_text

IdStyle = Literal["full", "accession"]

COMMENT_MARKS = ";#"

_UNIPROT = re.compile(r"(?:sp|tr)\|([^|]+)\|")
_INTERPRO = re.compile(r"([A-Z][0-9][A-Z0-9]{4,8})\|(?:(?:un)?reviewed\|)?(.*)")
_Lines = Iterator[tuple[int, str]]


class Entry(NamedTuple):
    """A record as written: its header without the mark, its letters, and the header's line."""

    header: str
    sequence: str
    line: int


class NamedSequence(NamedTuple):
    """`place` is its line in a file, or its number among records."""

    name: str
    description: str
    sequence: str
    place: int


def read_entries(path: FilePath) -> Iterator[Entry]:
    """Stream the records of a FASTA or FASTQ file; `residues.Cleaner` tidies their letters."""
    with open_text(path) as handle:
        lines = enumerate(map(str.strip, handle), start=1)
        start = next((pair for pair in lines if pair[1][:1] not in COMMENT_MARKS), None)
        if start is None:
            raise InputError(f"{path}: the file is empty")
        number, text = start
        if text[0] == ">":
            yield from _fasta_entries(number, text, lines)
        elif text[0] == "@":
            yield from _fastq_entries(chain([start], lines), path)
        else:
            raise InputError(
                f"{path}, line {number}: not FASTA or FASTQ; "
                f"expected a header that starts with '>' but found {excerpt(text)}"
            )


def _fasta_entries(start: int, header: str, lines: _Lines) -> Iterator[Entry]:
    parts: list[str] = []
    for number, text in lines:
        mark = text[:1]
        if mark == ">":
            yield _entry(header, parts, start)
            start, header, parts = number, text, []
        elif mark not in COMMENT_MARKS:
            parts.append(text)
    yield _entry(header, parts, start)


def _entry(header: str, parts: list[str], line: int) -> Entry:
    # A position number at either end of a line must not fuse with the next line's letters.
    sequence = "".join(parts)
    plain = sequence.isascii() and sequence.encode().isalpha()
    return Entry(header[1:].lstrip(), sequence if plain else " ".join(parts), line)


def _fastq_entries(lines: _Lines, path: FilePath) -> Iterator[Entry]:
    for start, header in lines:
        if not header:
            continue
        parts: list[str] = []
        missing: int | None = None
        for _, text in lines:
            if text.startswith("+"):
                missing = sum(map(len, parts))
                break
            parts.append(text)
        # Qualities may start with '@' or '+', so only their count tells where they end.
        while missing and missing > 0 and (quality := next(lines, None)):
            missing -= len(quality[1])
        if missing != 0 or header[0] != "@":
            raise InputError(
                f"{path}, line {start}: the FASTQ record {excerpt(header)} is damaged; it needs "
                "an '@' header, a sequence, a '+' line and one quality per letter"
            )
        yield Entry(header[1:].lstrip(), "".join(parts), start)


def shorten_id(name: str, ids: IdStyle) -> str:
    """The identifier as it is, or the accession in a UniProt or InterPro one."""
    if ids == "full":
        return name
    if ids != "accession":
        raise unknown_choice("identifier style", ids, ("full", "accession"))
    match = _UNIPROT.match(name) or _INTERPRO.match(name)
    return match[1] if match else name


def split_header(header: str, ids: IdStyle = "full") -> tuple[str, str]:
    """A header's identifier (its first word) and description."""
    name, description, *_ = *header.split(maxsplit=1), "", ""
    # InterPro's description starts inside the first word.
    if match := _INTERPRO.match(header):
        description = match[2].replace("|", " ")
    return shorten_id(name, ids), description


def read_fasta(
    path: FilePath,
    *,
    alphabet: Alphabet | None = None,
    ids: IdStyle = "full",
    first: int | None = None,
) -> Sequences:
    """Read a file of sequences, plain or gzipped, in time and memory linear in its size.

    Parameters
    ----------
    path
        FASTA, FASTQ, Clustal, Stockholm, NEXUS, PHYLIP, GenBank, EMBL or UniProt's text format.
    alphabet
        "protein" or "dna". By default it is recognised from the letters.
    ids
        "accession" shortens UniProt and InterPro identifiers.
    first
        Read only this many records.

    Raises
    ------
    InputError
        Naming the record, for a repeated identifier, an empty sequence or a character that is no
        residue.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("genes.fa").write_text(">a first\\nGATTACA\\n>b\\ngauuaca\\n")
    >>> genes = read_fasta("genes.fa")
    >>> genes.ids, genes.alphabet, genes.residues
    (('a', 'b'), 'dna', ('GATTACA', 'GATTACA'))
    """
    if form := sequence_format(path):
        parsed = (
            NamedSequence(str(record.id), record.description, str(record.seq), number)
            for number, record in enumerate(read_records(path, form), 1)
        )
        return clean_records(parsed, path, alphabet=alphabet, ids=ids, first=first)
    records = (
        NamedSequence(*split_header(header), sequence, line)
        for header, sequence, line in read_entries(path)
    )
    return clean_sequences(records, path, alphabet=alphabet, ids=ids, first=first)


def clean_records(records: Iterable[NamedSequence], path: FilePath, **options: Any) -> Sequences:
    """As `clean_sequences`, for records that are known by their number rather than their line."""
    try:
        return clean_sequences(records, path, **options)
    except InputError as error:
        raise type(error)(re.sub(r"\bline(?=s? \d)", "record", str(error), count=1)) from None


def clean_sequences(
    records: Iterable[NamedSequence],
    path: FilePath,
    *,
    alphabet: Alphabet | None = None,
    ids: IdStyle = "full",
    first: int | None = None,
) -> Sequences:
    """Check and tidy records as `read_fasta` does. `path` is what messages call their source."""
    if first is not None and first < 1:
        raise InputError(f"--first must be at least 1, not {first}")
    lines: dict[str, int] = {}
    descriptions, written = [], []
    for full_name, description, sequence, line in islice(records, first):
        name = shorten_id(full_name, ids)
        note_line(lines, name, line, path)
        if len(lines) > MAX_SEQUENCES:
            raise TooLargeError(f"{path}: more than {MAX_SEQUENCES:,} sequences; try --first")
        if len(sequence) > MAX_SEQUENCE_LENGTH:
            raise TooLargeError(
                f"{path}, line {line}: {excerpt(name)} is longer than the limit of "
                f"{MAX_SEQUENCE_LENGTH:,} letters"
            )
        descriptions.append(description)
        written.append(sequence)

    cleaner = Cleaner(path, alphabet or recognise_alphabet(written))
    rows = tuple(map(cleaner.with_gaps, written, lines, lines.values()))
    return Sequences(
        ids=tuple(lines),
        residues=tuple(row.replace("-", "") for row in rows),
        alphabet=cleaner.alphabet,
        descriptions=tuple(descriptions) if any(descriptions) else (),
        aligned=_alignment(rows),
        notes=cleaner.notes(),
    )


def _alignment(rows: tuple[str, ...]) -> tuple[str, ...]:
    """The rows if they have one length, with or without their final gaps and stops."""
    trimmed = tuple(row.rstrip("-") for row in rows)
    return next((form for form in (trimmed, rows) if len(set(map(len, form))) == 1), ())


def fasta_text(sequences: Sequences) -> bytes:
    """The sequences as FASTA, one line each, without gaps."""
    descriptions = sequences.descriptions or ("",) * len(sequences)
    records = zip(sequences.ids, descriptions, sequences.residues, strict=True)
    return "".join(
        f">{' '.join([name, *description.split()])}\n{residues}\n"
        for name, description, residues in records
    ).encode()
