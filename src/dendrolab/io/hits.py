"""Hit tables: query, subject and score, or the tabular output of BLAST, DIAMOND or MMseqs2."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import add

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.hits import Hits
from dendrolab.core.limits import check_matrix_fits
from dendrolab.errors import InputError
from dendrolab.io.columns import read_columns
from dendrolab.io.fasta import IdStyle, shorten_id
from dendrolab.io.numbers import is_number, is_text
from dendrolab.io.tables import Table, cell_text, number_text, read_table
from dendrolab.io.text import FilePath, excerpt, open_text

HIT_LIMITS = {25: "DIAMOND", 250: "legacy BLAST", 300: "MMseqs2", 500: "BLAST"}

_STANDARD_WIDTH = 12
_ID_FIELD = r"[ _]?(?:seq)?[ -]*(?:id|acc|acc\.?ver|name)?"
_FIELDS = {
    "query": f"(?:q|query){_ID_FIELD}",
    "subject": f"(?:s|subject|target){_ID_FIELD}",
    "bit score": "bit[ _-]?score|bits",
    "score": "score|raw|similarity",
}
_NOT_A_SCORE = re.compile(r"e[ _.-]?val|p[ _.-]?val|dist|dissim", re.IGNORECASE)
_QUERY_WITHOUT_HITS = re.compile(r"# Query: (\S+).*\n# Database: .*\n# 0 hits found")


def looks_like_hits(table: Table) -> bool:
    """Whether the table has a search program's fields, or two identifiers and a number a row."""
    if _named_fields(table):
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
        return _has_standard_fields(table) or (worded and repeated and shared)
    return worded or (repeated and shared) if headless else worded and (repeated or shared)


def names_a_score(table: Table) -> bool:
    """Whether the header or a `# Fields:` comment calls a column a score."""
    names = _named_fields(table) or table.header
    return any(_field(names, role) is not None for role in ("bit score", "score"))


def read_hits(path: FilePath, *, ids: IdStyle = "full") -> Hits:
    """Read a hit table. Items are in order of first appearance as a query, then as a subject."""
    table, (query, subject, score) = _layout(read_table(path))
    columns = read_columns(table, text=(query, subject), numbers=[score])
    values = columns.values[:, 0]
    if "" in columns.names or not (values >= 0).all():
        named = np.array(list(map(bool, columns.names)))[columns.codes].all(axis=0)
        line, _ = next(islice(table.rows(), int(np.argmin(named & (values >= 0))), None))
        raise InputError(
            f"{path}, line {line}: a hit needs a query, a subject and a score of 0 or more"
        )

    order = _order_of_appearance(columns.codes.ravel(), len(columns.names))
    queries, subjects = np.argsort(order).astype(np.int32)[columns.codes]
    names = dict.fromkeys([*(columns.names[code] for code in order), *_silent_queries(table)])
    short = tuple(shorten_id(name, ids) for name in names)
    check_matrix_fits(path, len(short), squares=1.25)
    try:
        hits = Hits(short, queries, subjects, values, notes=_cut_short(queries, subjects))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    _check_direction(path, hits)
    return hits


def _field(names: Sequence[str], role: str) -> int | None:
    found = (re.fullmatch(_FIELDS[role], name.strip("# ").lower()) for name in names)
    return next((column for column, match in enumerate(found) if match), None)


def _named_fields(table: Table) -> Sequence[str]:
    """The names in a `# Fields:` comment or the header, if a query and a subject are among them."""
    lists = [line.split(":", 1)[1].split(",") for line in table.preamble if "# Fields:" in line]
    names = lists[0] if lists and len(lists[0]) == table.width else table.header
    return () if None in (_field(names, "query"), _field(names, "subject")) else names


def _has_standard_fields(table: Table) -> bool:
    """BLAST's twelve columns, without a header: the seven after the identity are counts."""
    return not table.has_id_heading and all(
        len(cells) >= _STANDARD_WIDTH
        and not (cells[1] + cells[2]).isdigit()
        and all(map(str.isdigit, cells[3:10]))
        and all(map(is_number, (cells[2], *cells[10:_STANDARD_WIDTH])))
        for _, cells in table.without_header().sample
    )


def _layout(table: Table) -> tuple[Table, tuple[int, int, int]]:
    """The table with or without its header, and its query, subject and score columns."""
    names = _named_fields(table)
    body = table.without_header() if is_number(table.header[-1]) else table
    if names and names is not table.header:
        body = table.without_header()
    if table.width == 3 and _NOT_A_SCORE.search(heading := (names or table.header)[2]):
        raise InputError(
            f"{table.path}: the column {excerpt(heading.strip())} is not a score that grows with "
            "likeness; give bit scores, or a square matrix of distances"
        )
    query, subject = _field(names, "query"), _field(names, "subject")
    scores = [_field(names, "bit score"), _field(names, "score"), 2 if table.width == 3 else None]
    score = next((column for column in scores if column is not None), None)
    if query is not None and subject is not None and score is not None:
        return body, (query, subject, score)
    if table.width == 3:
        return body, (0, 1, 2)
    if not names and _has_standard_fields(table):
        return table.without_header(), (0, 1, _STANDARD_WIDTH - 1)
    raise InputError(
        f"{table.path}: cannot tell which of the {table.width} columns holds the score; use three "
        "columns, BLAST's standard twelve, or a header that names query, subject and bitscore"
    )


def _order_of_appearance(codes: Ints, count: int) -> Ints:
    first = np.full(count, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.argsort(first)


def _silent_queries(table: Table) -> list[str]:
    """Queries with no hit at all, which only the comments of BLAST's format 7 name."""
    if table.delimiter is None or not any("# Query:" in line for line in table.preamble):
        return []
    with open_text(table.path) as handle:
        return _QUERY_WITHOUT_HITS.findall("".join(line for line in handle if line[0] == "#"))


def _cut_short(queries: Ints, subjects: Ints) -> tuple[str, ...]:
    """A note if the search seems to have stopped at a limit on the hits per query."""
    items = int(max(queries.max(), subjects.max())) + 1
    pairs = np.sort(queries.astype(np.int64) * items + subjects)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    found, found_by = np.bincount(pairs // items), np.bincount(pairs % items)
    most = int(found.max())
    stopped = np.count_nonzero(found == most)
    # At any other limit, many queries stop while some subject is found more often than that.
    crowded = most > 1 and 4 * stopped >= items and found_by.max() > most
    if most == items or stopped < 2 or not (most in HIT_LIMITS or crowded):
        return ()
    default = f" ({HIT_LIMITS[most]}'s default)" if most in HIT_LIMITS else ""
    return (
        f"The table looks cut at a hit limit: {stopped:,} queries stop at exactly {most} "
        f"subjects{default}, so related pairs may be missing. Search again with a limit of at "
        f"least {items:,}, or give the sequences instead.",
    )


def _check_direction(path: FilePath, hits: Hits) -> None:
    """Refuse E-values and distances, which would put the closest pairs furthest apart."""
    itself = hits.queries == hits.subjects
    own, others = hits.values[itself], hits.values[~itself]
    low_self = own.size and others.size and own.max() < np.median(others)
    if low_self or np.mean((hits.values > 0) & (hits.values < 1e-6)) > 0.01:
        raise InputError(
            f"{path}: the scores look like E-values or distances, being smallest for the closest "
            "pairs; give bit scores, or a square matrix of distances"
        )


def hit_lines(ids: Sequence[str], found: Iterable[tuple[Ints, Floats]]) -> Iterator[bytes]:
    """Three columns with no header, from the subjects and scores of each query in turn.

    A query with no hit gets a self score of 0, so that no item is lost.
    """
    names = np.array([cell_text(name) + "\t" for name in ids], dtype=object)
    for name, (subjects, values) in zip(names, found, strict=True):
        scores = map(number_text, values.astype(np.float64).round(3).tolist())
        rests = list(map(add, names[subjects].tolist(), scores)) or [f"{name}0"]
        yield (name + f"\n{name}".join(rests) + "\n").encode()
