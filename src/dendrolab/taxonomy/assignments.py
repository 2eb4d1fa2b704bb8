"""A classifier's results, as a table with a column per rank or in vsearch's `--tabbedout` form."""

from collections.abc import Sequence

from dendrolab.core.arrays import Mask
from dendrolab.io.fasta import split_header
from dendrolab.io.tables import tsv_rows
from dendrolab.taxonomy.calls import Calls
from dendrolab.taxonomy.readers.lineages import RANK_LETTERS
from dendrolab.taxonomy.reference import Reference

_STRANDS = {1: "+", -1: "-", 0: ""}

_Rank = tuple[str, str, float, bool]
"""A rank, the name proposed there, its confidence, and whether it passes the cutoff."""


def assignment_header(ranks: Sequence[str], form: str) -> bytes:
    columns = (column for rank in ranks for column in (rank, f"{rank}_confidence"))
    return tsv_rows([["id", *columns, "strand"]]) if form == "tsv" else b""


def assignment_lines(
    headers: Sequence[str], calls: Calls, given: Mask, reference: Reference, form: str
) -> bytes:
    """A line per query. `given` tells at which ranks it is named."""
    row = _table_row if form == "tsv" else _tabbed_row
    unnamed = ("",) * len(reference.ranks)
    rows = []
    columns = (column.tolist() for column in (*calls, given))
    for header, record, confidence, strand, passed in zip(headers, *columns, strict=True):
        names = reference.lineages[record] if strand else unnamed
        ranks = list(zip(reference.ranks, names, confidence, passed, strict=True))
        rows.append(row(header, ranks, _STRANDS[strand]))
    return tsv_rows(rows)


def _table_row(header: str, ranks: list[_Rank], strand: str) -> list[object]:
    row: list[object] = [split_header(header)[0]]
    for _, name, confidence, passed in ranks:
        row += [name if passed else "", round(confidence, 3) if name else 0.0]
    return [*row, strand]


def _tabbed_row(header: str, ranks: list[_Rank], strand: str) -> list[object]:
    proposed = (
        f"{RANK_LETTERS[rank]}:{name}({share:.2f})" for rank, name, share, _ in ranks if name
    )
    kept = (f"{RANK_LETTERS[rank]}:{name}" for rank, name, _, passed in ranks if passed)
    return [header.partition("\t")[0], ",".join(proposed), strand, ",".join(kept)]
