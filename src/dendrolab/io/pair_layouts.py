"""Which columns of a list of pairs hold the two items and their value, and what it measures."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dendrolab.core.hits import Measure
from dendrolab.errors import InputError
from dendrolab.io.numbers import is_number, is_text, readings
from dendrolab.io.tables import Table
from dendrolab.io.text import excerpt

_STANDARD_WIDTH = 12
_ID_FIELD = r"[ _]?(?:seq)?[ _-]*(?:id|acc|acc\.?ver|name|file)?"
_FIELDS = {
    "query": f"(?:q|query){_ID_FIELD}",
    "subject": f"(?:s|subject|target|ref|reference){_ID_FIELD}",
    "bit score": "bit[ _-]?score|bits",
    "score": "score|raw|similarity|(?:aln|q|t)?tm[ _-]?score|lddt",
    "identity": "ani|aai|[pf]ident|(?:%|percent|pct)?[ _.]?identity",
    "distance": r"(?:\w+[ _.-])?(?:dist|distances?|dissimilarity)|snps?",
    "chance": r"[ep][ _.-]?val(?:ue)?",
}
_NOT_A_SCORE = re.compile(r"e[ _.-]?val|p[ _.-]?val", re.IGNORECASE)
_DISTANCE = re.compile(r"dist|dissim", re.IGNORECASE)
_SHARED_HASHES = re.compile(r"[0-9]+/[0-9]+")
# What vsearch and USEARCH write as the bit score of a global alignment, which has none.
_NO_BITS = re.compile(r"0(?:[.,]0+)?|\*")


class Layout(NamedTuple):
    """`table` has no header unless its first row is one. `measure` is None if nothing tells."""

    table: Table
    query: int
    subject: int
    value: int
    measure: Measure | None


def looks_like_pairs(table: Table) -> bool:
    """Whether the table has a program's fields, or two identifiers and a number a row."""
    if _named_fields(table) or _known_layout(table):
        return True
    headless = is_number(table.header[-1]) and not table.has_id_heading
    sample = (table.without_header() if headless else table).sample
    rows = [cells for _, cells in sample if len(cells) >= 3]
    if not rows or any(is_text(cells[2]) for cells in rows):
        return False
    queries, subjects = {cells[0] for cells in rows}, {cells[1] for cells in rows}
    worded, repeated = any(map(is_text, subjects)), len(queries) < len(rows)
    shared = not queries.isdisjoint(subjects)
    if table.width > 3:
        return worded and repeated and shared
    return worded or (repeated and shared) if headless else worded and (repeated or shared)


def pair_layout(table: Table) -> Layout:
    """The layout that the fields' names give, or else the one of a program that writes none."""
    names = _named_fields(table)
    if not names and (known := _known_layout(table)):
        return known
    is_headless = is_number(table.header[-1]) or (names and names is not table.header)
    body = table.without_header() if is_headless else table
    query, subject = _field(names, "query"), _field(names, "subject")
    if query is None or subject is None:
        names, query, subject = body.header, 0, 1
    if named := _named_value(body, names):
        return Layout(body, query, subject, *named)
    if table.width != 3:
        raise InputError(
            f"{table.path}: cannot tell which of the {table.width} columns holds the score; use "
            "three columns, BLAST's standard twelve, or a header that names query, subject and "
            "one of bitscore, identity and distance"
        )
    heading = names[2].strip() if names else ""
    if _NOT_A_SCORE.search(heading):
        raise InputError(
            f"{table.path}: the column {excerpt(heading)} is not a score that grows with "
            "likeness; give bit scores, identities or distances"
        )
    return Layout(body, query, subject, 2, "distance" if _DISTANCE.search(heading) else None)


def _named_value(table: Table, names: Sequence[str]) -> tuple[int, Measure] | None:
    bits = _field(names, "bit score")
    is_global = bits is not None and _has_no_bits(table, bits)
    roles: dict[str, Measure] = {} if is_global else {"bit score": "bits", "score": "score"}
    roles["distance"] = "distance"
    # A local hit may be identical over a few letters, so its identity alone says little.
    if is_global or _field(names, "chance") is None:
        roles["identity"] = "identity"
    found = ((_field(names, role), measure) for role, measure in roles.items())
    return next(((column, measure) for column, measure in found if column is not None), None)


def _has_no_bits(table: Table, column: int) -> bool:
    return all(_NO_BITS.fullmatch(cells[column]) for _, cells in table.sample if cells[column:])


def _field(names: Sequence[str], role: str) -> int | None:
    found = (re.fullmatch(_FIELDS[role], name.strip("# ").lower()) for name in names)
    return next((column for column, match in enumerate(found) if match), None)


def _named_fields(table: Table) -> Sequence[str]:
    """The names in a `# Fields:` comment or the header, if a query and a subject are among them."""
    lists = [line.split(":", 1)[1].split(",") for line in table.preamble if "# Fields:" in line]
    names = lists[0] if lists and len(lists[0]) == table.width else table.header
    return () if None in (_field(names, "query"), _field(names, "subject")) else names


def _known_layout(table: Table) -> Layout | None:
    """The tables that BLAST and its kin, Mash and FastANI write with no header."""
    if table.has_id_heading or table.width < 5 or not is_number(table.header[3]):
        return None
    body = table.without_header()

    def mostly(fits: Callable[[list[str]], bool]) -> bool:
        """A damaged row is then refused by its line, and does not hide the format."""
        return 2 * sum(fits(cells) for _, cells in body.sample if cells[4:]) > len(body.sample)

    if mostly(_is_blast_row):
        if _has_no_bits(body, _STANDARD_WIDTH - 1):
            return Layout(body, 0, 1, 2, "identity")
        return Layout(body, 0, 1, _STANDARD_WIDTH - 1, "bits")
    if body.width == 5 and mostly(lambda cells: bool(_SHARED_HASHES.fullmatch(cells[4]))):
        return Layout(body, 0, 1, 2, "distance")
    is_fastani = body.width == 5 and mostly(_is_fastani_row)
    return Layout(body, 0, 1, 2, "identity") if is_fastani else None


def _is_blast_row(cells: list[str]) -> bool:
    """The seven columns after the identity are counts."""
    return (
        len(cells) >= _STANDARD_WIDTH
        and not (cells[1] + cells[2]).isdigit()
        and all(map(str.isdigit, cells[3:10]))
        and all(is_number(cell) or cell == "*" for cell in (cells[2], *cells[10:_STANDARD_WIDTH]))
    )


def _is_fastani_row(cells: list[str]) -> bool:
    """A percentage, then the fragments that were mapped and all the query's."""
    _, subject, percent, mapped, fragments, *_ = cells
    is_percent = any(60 <= value <= 100 for value in readings(percent).values())
    counts = (readings(cell).values() for cell in (mapped, fragments))
    return is_text(subject) and is_percent and all(any(map(float.is_integer, c)) for c in counts)
