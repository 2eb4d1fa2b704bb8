"""Lists of pairs: query, subject and a value, alone or among a search program's columns."""

import re
from collections import Counter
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
from dendrolab.io.pair_layouts import pair_layout
from dendrolab.io.tables import Table, cell_text, number_text, read_table
from dendrolab.io.text import FilePath, open_text

HIT_LIMITS = {25: "DIAMOND", 250: "legacy BLAST", 300: "MMseqs2", 500: "BLAST"}

# What vsearch and USEARCH write as the subject of a query that has no hit.
_NO_SUBJECT = "*"
# NCBI's forms of identifier: a database's tag, an accession and, for some, a name or a chain.
_NCBI_ID = re.compile(
    r"(?:gi\|\d+\|)?(?P<tag>lcl|gi|gnl|pdb|sp|tr|ref|gb|emb|dbj|pir|prf|tp[gde]|gpp|nat)"
    r"\|\|?(?P<accession>[^|]+)\|?(?P<rest>.*)"
)
_QUERY_WITHOUT_HITS = re.compile(r"# Query: (\S+).*\n# Database: .*\n# 0 hits found")


def read_hits(path: FilePath, *, ids: IdStyle = "full") -> Hits:
    """Read a list of pairs whose values grow with likeness."""
    hits = read_pairs(read_table(path), ids=ids)
    check_scores(path, hits)
    return hits


def read_pairs(table: Table, *, ids: IdStyle = "full") -> Hits:
    """Items are in order of first appearance as a query, then as a subject."""
    path = table.path
    table, query, subject, value, measure = pair_layout(table)
    columns = read_columns(table, text=(query, subject), numbers=[value])
    values, notes = columns.values[:, 0], []
    if measure == "bits" and (negative := np.count_nonzero(values < 0)):
        values = np.maximum(values, 0)
        notes.append(f"Negative bit scores ({negative:,}) count as no hit.")
    if "" in columns.names or not (values >= 0).all():
        named = np.array(list(map(bool, columns.names)))[columns.codes].all(axis=0)
        line, _ = next(islice(table.rows(), int(np.argmin(named & (values >= 0))), None))
        raise InputError(
            f"{path}, line {line}: a hit needs a query, a subject and a score of 0 or more"
        )

    codes = _under_the_queries_names(columns.names, *columns.codes)
    if renamed := len(np.unique(columns.codes[1][codes[1] != columns.codes[1]])):
        notes.append(f"{renamed:,} subjects were matched to queries by their accessions.")
    if _NO_SUBJECT in columns.names:
        codes[1] = np.where(codes[1] == columns.names.index(_NO_SUBJECT), *codes)
    order = _order_of_appearance(codes.ravel(), len(columns.names))
    queries, subjects = np.argsort(order).astype(np.int32)[codes]
    used = order[: max(queries.max(), subjects.max()) + 1]
    names = dict.fromkeys([*(columns.names[code] for code in used), *_silent_queries(table)])
    short = tuple(shorten_id(name, ids) for name in names)
    check_matrix_fits(path, len(short), squares=1.25)
    if measure != "distance":
        notes += _cut_short(queries, subjects)
    try:
        return Hits(short, queries, subjects, values, notes=tuple(notes), measure=measure)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _under_the_queries_names(names: Sequence[str], queries: Ints, subjects: Ints) -> Ints:
    """Both columns' codes. A database made with `-parse_seqids` respells the subjects alone."""
    is_query = np.bincount(queries, minlength=len(names)) > 0
    accessions = list(map(_accession, names))
    asked = np.flatnonzero(is_query).tolist()
    uses = Counter(accessions[code] for code in asked)
    owners = {accessions[code]: code for code in asked if uses[accessions[code]] == 1}
    same = [owners.get(accession, code) for code, accession in enumerate(accessions)]
    return np.stack([queries, np.array(same, dtype=queries.dtype)[subjects]])


def _accession(name: str) -> str:
    """An identifier as BLAST writes it in the `saccver` column."""
    if not (match := _NCBI_ID.fullmatch(name)):
        return name
    joint = {"gnl": ":", "pdb": "_"}.get(match["tag"])
    return match["accession"] + (joint + match["rest"] if joint and match["rest"] else "")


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


def check_scores(path: FilePath, hits: Hits) -> None:
    """Refuse E-values and distances, which would put the closest pairs furthest apart."""
    itself = hits.queries == hits.subjects
    own, others = hits.values[itself], hits.values[~itself]
    low_self = own.size and others.size and own.max() < np.median(others)
    if hits.measure == "distance" or low_self or hits.resembles_evalues:
        raise InputError(
            f"{path}: the scores look like E-values or distances, being smallest for the closest "
            "pairs; give bit scores, or if they are distances, head their column 'distance' "
            "and use `dendrolab run`"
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
