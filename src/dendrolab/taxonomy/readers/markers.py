"""Marker gene sequences, such as ITS or 16S, streamed from FASTA or FASTQ."""

from collections.abc import Iterator

from dendrolab.align.shortlist import LONGEST_QUERY
from dendrolab.errors import TooLargeError
from dendrolab.io.fasta import Entry, read_entries
from dendrolab.io.residues import Cleaner
from dendrolab.io.text import FilePath, excerpt


def read_markers(path: FilePath) -> Iterator[Entry]:
    """Upper-case DNA without gaps. A record may be empty, as trimming leaves some reads."""
    for header, written, line in read_entries(path):
        cleaner = Cleaner(path, "dna", protein_hint="; only DNA and RNA can be classified")
        cleaned = written and cleaner.with_gaps(written, header, line)
        sequence = cleaned.replace("-", "")
        if len(sequence) > LONGEST_QUERY:
            raise TooLargeError(
                f"{path}, line {line}: {excerpt(header)} has {len(sequence):,} bases; "
                f"the limit for a marker gene is {LONGEST_QUERY:,}"
            )
        yield Entry(header, sequence, line)
