"""Alignments and database records, which Biopython parses."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dendrolab.errors import InputError
from dendrolab.io.text import FilePath, checked_path, excerpt, first_lines, open_text

if TYPE_CHECKING:
    from Bio.SeqRecord import SeqRecord

# For each format, how a file starts and the parsers that may fit it.
_FORMATS = {
    "Clustal": (r"CLUSTAL\s|(?:MUSCLE|PROBCONS|MSAPROBS|Kalign) .*alignment", ["clustal"]),
    "Stockholm": (r"# STOCKHOLM", ["stockholm"]),
    "NEXUS": (r"(?i)#NEXUS", ["nexus"]),
    "PHYLIP": (
        r"\d+[ \t]+\d+[ \tA-Z]*\n.*[A-Za-z?*.-]\n",
        ["phylip-relaxed", "phylip", "phylip-sequential"],
    ),
    "GenBank": (r"LOCUS  .* (?:bp|aa)\b", ["genbank"]),
    "EMBL": (r"ID   .*; .* BP\.", ["embl"]),
    "UniProt": (r"ID   .*; .* AA\.", ["swiss"]),
}
# On a damaged file, the parsers fail in whatever way the damage leads them to.
_FAILURES = (ValueError, LookupError, AssertionError, RuntimeError, TypeError, AttributeError)
_NO_IDS = ("", ".", "<unknown id>", "unknown")


class _EndingText(io.StringIO):
    """Biopython's Clustal parser would wait for ever for the rest of a file that is cut short."""

    _reads_past_the_end = 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        self._reads_past_the_end += not line
        if self._reads_past_the_end > 100:
            raise ValueError("it is cut short")
        return line


def sequence_format(path: FilePath) -> str | None:
    """Which of these formats a file is in, if any. A pipe cannot be looked at and then read."""
    if not checked_path(path).is_file():
        return None
    start = first_lines(path, 2)
    return next((name for name, (opening, _) in _FORMATS.items() if re.match(opening, start)), None)


def read_records(path: FilePath, form: str) -> list["SeqRecord"]:
    """The records, each with letters and a one-word identifier, as FASTA would hold them."""
    from Bio.Nexus.Nexus import NexusError
    from Bio.Nexus.Trees import TreeError

    problems = []
    for parser in _FORMATS[form][1]:
        try:
            records = _parse(path, parser)
        except InputError:
            raise
        except (NexusError, TreeError, *_FAILURES) as error:
            problems.append(" ".join(str(error).split()) or "it is cut short or out of order")
        else:
            return list(_named(records, path, form))
    raise InputError(f"{path}: not a readable {form} file: {excerpt(problems[0], 150)}")


def _parse(path: FilePath, parser: str) -> list["SeqRecord"]:
    from Bio import SeqIO

    with open_text(path) as handle, warnings.catch_warnings(action="ignore"):
        start = next(filter(str.strip, handle))
        if parser.startswith("phylip"):
            # Biopython takes no options here, such as I for interleaved.
            start = " ".join(start.split()[:2]) + "\n"
        text = (start + handle.read()).replace("\N{NO-BREAK SPACE}", " ")
        records = list(SeqIO.parse(_EndingText(text), parser))
    if parser.startswith("phylip"):
        # The wrong one of PHYLIP's dialects takes letters for a name, or the reverse.
        columns = int(start.split()[1])
        if any(len(record) != columns for record in records):
            raise ValueError(f"the rows do not have the {columns:,} letters announced")
    return records


def _named(records: list["SeqRecord"], path: FilePath, form: str) -> Iterator["SeqRecord"]:
    if not records:
        raise InputError(f"{path}: this {form} file holds no whole sequence")
    for record in records:
        if record.description in (record.id, record.name, "<unknown description>"):
            record.description = ""
        record.id = "_".join((record.name if record.id in _NO_IDS else str(record.id)).split())
        if record.seq is None or not record.seq.defined:
            raise InputError(
                f"{path}: the record {excerpt(record.id)} has no letters; download it with its "
                "sequence, or as FASTA"
            )
        yield record
