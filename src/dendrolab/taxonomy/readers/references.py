"""Taxonomic references: FASTA with lineages in its headers, or with a table of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from dendrolab.core.limits import MAX_SEQUENCES
from dendrolab.errors import InputError, TooLargeError
from dendrolab.io.fasta import Entry, split_header
from dendrolab.io.text import FilePath, excerpt, note_line
from dendrolab.taxonomy.readers.lineages import (
    RANKS,
    has_rank_labels,
    lineage_in_header,
    parse_lineage,
)
from dendrolab.taxonomy.readers.markers import Markers, origin_of, read_markers
from dendrolab.taxonomy.reference import Reference, taxon_name

LineageTable = FilePath | Mapping[Any, Any]
"""QIIME's or mothur's table, or lineages by identifier."""


@dataclass(frozen=True)
class ReferenceSource:
    """`ranks`, such as "domain,phylum,class", is for lineages that do not name theirs."""

    records: Markers
    taxonomy: LineageTable | None = None
    ranks: str | Sequence[str] = ""

    def __post_init__(self) -> None:
        main = [rank for rank in self.rank_list if rank in RANKS]
        if self.ranks and (not main or main != [rank for rank in RANKS if rank in main]):
            raise InputError(f"--ranks must hold some of {', '.join(RANKS)}, in that order")

    @property
    def rank_list(self) -> tuple[str, ...]:
        listed = self.ranks if isinstance(self.ranks, str) else ",".join(self.ranks)
        return tuple(listed.lower().replace(",", " ").split())

    @property
    def paths(self) -> tuple[Path, ...]:
        parts = self.records, self.taxonomy
        return tuple(Path(part) for part in parts if isinstance(part, str | PathLike))

    @property
    def can_be_read_again(self) -> bool:
        """Whether it is all in files. A pipe or an iterator can be read only once."""
        return sum(path.is_file() for path in self.paths) == 1 + (self.taxonomy is not None)


def read_reference(files: ReferenceSource) -> Reference:
    """Read the SINTAX, UNITE, QIIME or RDP form. Raises `InputError` naming a faulty record."""
    table = None if files.taxonomy is None else _read_lineage_table(files.taxonomy)
    parsed: dict[str, dict[str, str]] = {}
    texts, residues = [], []
    for entry in read_markers(files.records):
        text = lineage_in_header(entry.header) if table is None else table.get(_name(entry), "")
        try:
            if text not in parsed:
                parsed[text] = _parse(text, files, like=next(iter(parsed), text))
            if not entry.sequence:
                raise ValueError("it has no sequence")
        except ValueError as problem:
            where = f"{origin_of(files.records)}, line {entry.line}"
            raise InputError(f"{where}, record {excerpt(_name(entry), 80)}: {problem}") from None
        texts.append(text)
        residues.append(entry.sequence)
        if len(texts) > MAX_SEQUENCES:
            raise TooLargeError(
                f"{origin_of(files.records)}: more than {MAX_SEQUENCES:,} reference records"
            )
    used = set().union(*parsed.values())
    ranks = tuple(rank for rank in RANKS if rank in used)
    if not ranks:
        raise InputError(
            f"{origin_of(files.records)}: no lineage has any of the ranks {', '.join(RANKS)}"
        )
    lineages = {
        text: tuple([taxon_name(names.get(rank, "")) for rank in ranks])
        for text, names in parsed.items()
    }
    return Reference(ranks, tuple(lineages[text] for text in texts), tuple(residues))


def _name(entry: Entry) -> str:
    return split_header(entry.header)[0].partition(";tax=")[0]


def _parse(text: str, files: ReferenceSource, *, like: str) -> dict[str, str]:
    if not text and files.taxonomy is not None:
        raise ValueError(f"it has no lineage in {origin_of(files.taxonomy)}")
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


def _read_lineage_table(path: LineageTable) -> dict[str, str]:
    from dendrolab.io.tables import read_table

    if not isinstance(path, str | PathLike):
        return {str(name): str(text) for name, text in path.items()}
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
