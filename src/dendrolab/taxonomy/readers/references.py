"""Taxonomic references: FASTA with lineages in its headers, or with a table of them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from dendrolab.core.limits import MAX_SEQUENCES
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io.fasta import Entry, split_header
from dendrolab.io.text import excerpt, note_line
from dendrolab.taxonomy.readers.lineages import (
    RANKS,
    has_rank_labels,
    lineage_in_header,
    parse_lineage,
)
from dendrolab.taxonomy.readers.markers import read_markers
from dendrolab.taxonomy.reference import Reference, taxon_name


@dataclass(frozen=True)
class ReferenceFiles:
    """`taxonomy` is QIIME's or mothur's table.

    `ranks`, such as "domain,phylum,class", is for lineages that do not name theirs.
    """

    fasta: Path
    taxonomy: Path | None = None
    ranks: str = ""

    def __post_init__(self) -> None:
        main = [rank for rank in self.rank_list if rank in RANKS]
        if self.ranks and (not main or main != [rank for rank in RANKS if rank in main]):
            raise InputError(f"--ranks must hold some of {', '.join(RANKS)}, in that order")

    @property
    def rank_list(self) -> tuple[str, ...]:
        return tuple(self.ranks.lower().replace(",", " ").split())

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.fasta, self.taxonomy) if self.taxonomy else (self.fasta,)


def read_reference(files: ReferenceFiles) -> Reference:
    """Read the SINTAX, UNITE, QIIME or RDP form. Raises `InputError` naming a faulty record."""
    table = _read_lineage_table(files.taxonomy) if files.taxonomy else None
    parsed: dict[str, dict[str, str]] = {}
    texts, residues = [], []
    for entry in read_markers(files.fasta):
        text = lineage_in_header(entry.header) if table is None else table.get(_name(entry), "")
        try:
            if text not in parsed:
                parsed[text] = _parse(text, files, like=next(iter(parsed), text))
            if not entry.sequence:
                raise ValueError("it has no sequence")
        except ValueError as problem:
            where = f"{files.fasta}, line {entry.line}"
            raise InputError(f"{where}, record {excerpt(_name(entry), 80)}: {problem}") from None
        texts.append(text)
        residues.append(entry.sequence)
        if len(texts) > MAX_SEQUENCES:
            raise TooLargeError(f"{files.fasta}: more than {MAX_SEQUENCES:,} reference records")
    used = set().union(*parsed.values())
    ranks = tuple(rank for rank in RANKS if rank in used)
    if not ranks:
        raise InputError(f"{files.fasta}: no lineage has any of the ranks {', '.join(RANKS)}")
    lineages = {
        text: tuple([taxon_name(names.get(rank, "")) for rank in ranks])
        for text, names in parsed.items()
    }
    return Reference(ranks, tuple(lineages[text] for text in texts), tuple(residues))


def _name(entry: Entry) -> str:
    return split_header(entry.header)[0].partition(";tax=")[0]


def _parse(text: str, files: ReferenceFiles, *, like: str) -> dict[str, str]:
    if not text and files.taxonomy:
        raise ValueError(f"it has no lineage in {files.taxonomy}")
    if not text:
        raise ValueError(
            "its header has no lineage in SINTAX, UNITE or RDP form; "
            "if the lineages are in a table, give it with --taxonomy"
        )
    names = parse_lineage(text, files.rank_list)
    # Without labels, a lineage of another depth may have gained or lost a rank anywhere.
    if not (files.ranks or has_rank_labels(text)) and _depth(text) != _depth(like):
        raise ValueError("its lineage is not as deep as the first; list the ranks with --ranks")
    return names


def _depth(text: str) -> int:
    return text.rstrip("; ").count(";")


def _read_lineage_table(path: Path) -> dict[str, str]:
    from dendrolab.io.tables import read_table

    table = read_table(path, header=False)
    if table.width < 2:
        raise InputError(f"{path}: each row needs an identifier and a lineage")
    # The lineages are the column with most semicolons, or else the second.
    marks = Counter({1: 0})
    for _, cells in table.sample:
        marks.update({at: cell.count(";") for at, cell in enumerate(cells[: table.width])})
    taxon = max(marks, key=marks.__getitem__)
    name = int(taxon == 0)
    lines: dict[str, int] = {}
    lineages = {}
    for line, cells in table.rows(ragged=True):
        note_line(lines, cells[name], line, path)
        lineages[cells[name]] = cells[taxon]
    return lineages
