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
from dendrolab.taxonomy.readers.lineages import RANKS, Written, labelled_names, lineage_in_header
from dendrolab.taxonomy.readers.markers import Markers, origin_of, read_markers
from dendrolab.taxonomy.readers.placeholders import without_placeholders
from dendrolab.taxonomy.readers.ranks import UnlabelledRanks
from dendrolab.taxonomy.reference import Reference

LineageTable = FilePath | Mapping[Any, Any]
"""QIIME's or mothur's table, or lineages by identifier."""

_NO_LINEAGE = (
    "its header has no lineage in a known form; "
    "if the lineages are in a table, give it with --taxonomy"
)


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


def read_reference(source: ReferenceSource) -> Reference:
    """Read any form that `lineages` lists. Raises `InputError` naming a faulty record."""
    origin = origin_of(source.records)
    table = {} if source.taxonomy is None else _read_lineage_table(source.taxonomy)
    rank_of_path = _silva_ranks(table)
    in_headers = source.taxonomy is None or bool(rank_of_path)
    first_with: dict[Written, Entry] = {}
    written, residues = [], []
    for entry in read_markers(source.records):
        lineage = (
            lineage_in_header(entry.header) if in_headers else Written(table.get(_name(entry), ""))
        )
        if not lineage.text:
            listed = f"it has no lineage in {origin_of(source.taxonomy)}"
            raise _fault(origin, entry, _NO_LINEAGE if in_headers else listed)
        if not entry.sequence:
            raise _fault(origin, entry, "it has no sequence")
        first_with.setdefault(lineage, entry)
        written.append(lineage)
        residues.append(entry.sequence)
        if len(written) > MAX_SEQUENCES:
            raise TooLargeError(f"{origin}: more than {MAX_SEQUENCES:,} reference records")

    bare = [lineage for lineage in first_with if not lineage.has_labels]
    unlabelled = UnlabelledRanks(bare, source.rank_list, rank_of_path)
    parsed = {}
    for lineage, entry in first_with.items():
        try:
            parsed[lineage] = (labelled_names if lineage.has_labels else unlabelled.names)(lineage)
        except ValueError as problem:
            raise _fault(origin, entry, str(problem)) from None
    used = set().union(*parsed.values())
    ranks = tuple(rank for rank in RANKS if rank in used)
    if not ranks:
        raise InputError(f"{origin}: no lineage has any of the ranks {', '.join(RANKS)}")
    lineages = {
        lineage: without_placeholders([names.get(rank, "") for rank in ranks])
        for lineage, names in parsed.items()
    }
    return Reference(ranks, tuple(lineages[lineage] for lineage in written), tuple(residues))


def _name(entry: Entry) -> str:
    return split_header(entry.header)[0].partition(";tax=")[0]


def _fault(origin: str, entry: Entry, problem: str) -> InputError:
    return InputError(f"{origin}, line {entry.line}, record {excerpt(_name(entry), 80)}: {problem}")


def _silva_ranks(table: dict[str, str]) -> dict[tuple[str, ...], str]:
    """The rank of each path, if the table is SILVA's list of them and not one of lineages."""
    if not all(key.endswith(";") for key in table):
        return {}
    return {tuple(key.rstrip(";").split(";")): rank for key, rank in table.items()}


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
    # SILVA's tax_slv_ssu.txt has a path, its number and its rank.
    if taxon == 0 and table.sample[0][1][2:3] == ["domain"]:
        name, taxon = 0, 2
    lines: dict[str, int] = {}
    lineages = {}
    for line, cells in table.rows(ragged=True):
        note_line(lines, cells[name], line, path)
        lineages[cells[name]] = cells[taxon]
    return lineages
