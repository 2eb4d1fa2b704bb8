"""Any input of a sweep, recognised from its content."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from dendrolab.core.dataset import Data, Dataset, Kind, Labels
from dendrolab.core.hits import Way
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, unknown_choice
from dendrolab.io import catalogue, matrix
from dendrolab.io.fasta import IdStyle, read_fasta
from dendrolab.io.hits import looks_like_hits, names_a_score, read_hits
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.io.sheets import is_workbook
from dendrolab.io.tables import Table, read_table
from dendrolab.io.text import FilePath, open_text, sha256_of, stem_of
from dendrolab.sweep.readers import phylip
from dendrolab.sweep.readers.features import Axis, read_features

_SEQUENCE_SUFFIX = re.compile(r"\.(?:fa|faa|fas|fasta|fna|ffn|fq|fastq|pep)(?:\.gz)?$", re.I)
_SKIPPED = re.compile(r"\s*(?:#|;[^;]*$|$)")
_SEQUENCE_START = re.compile(r">|@[^\n]*\n[A-Za-z]+\s*\n")
_OTHER_FORMATS = {
    "a GenBank, EMBL or UniProt record; save the sequences as FASTA": (
        r"LOCUS  .* (?:bp|aa)\b|ID   .*; .* (?:BP|AA)\."
    ),
    "a GEO series matrix; remove the lines that start with '!'": r"!Series_",
    "a Clustal alignment; save it as aligned FASTA": r"CLUSTAL|MUSCLE \(",
    "a PHYLIP alignment; save it as aligned FASTA": r"\d+ +\d+ *\n\S+ +[A-Za-z?-]{10}",
    "a Newick tree; give the sequences or distances that it came from": r"\(\s*\(|\(.*;\s*$",
}


def read_dataset(
    source: FilePath,
    *,
    labels: FilePath | None = None,
    kind: Kind | None = None,
    ids: IdStyle | None = None,
    first: int | None = None,
    way: Way = "max",
    cluster: Axis | None = None,
    catalogued: bool = False,
    labelled: Collection[str] = (),
) -> Dataset:
    """Read a file or a catalogued data set with its labels. The options are `read_input`'s.

    A file wins over a catalogue name, unless `catalogued`. `labels` replace the catalogue's.
    """
    path, entry = Path(source), None
    if catalogued or (not path.is_file() and catalogue.is_catalogued(str(source))):
        entry = catalogue.entry(str(source))
        path, ids, first = catalogue.fetch(*entry.files)[0], ids or entry.ids, first or entry.first
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; for its files, give a pattern: '{path}/*'")
    labelled = identifiers_in(labels) if labels else labelled
    data = read_input(
        path, kind=kind, ids=ids or "full", first=first, way=way, cluster=cluster, labelled=labelled
    )

    known: Labels = {}
    if labels:
        known, notes = match_labels(read_labels(labels, data.ids), data.ids, labels)
        data = replace(data, notes=(*data.notes, *notes))
    elif entry and isinstance(data, Sequences):
        known = catalogue.labels_of(entry, data)
    name = str(source) if entry else stem_of(path)
    return Dataset(name, data, str(path), sha256_of(path), known)


def identifiers_in(labels: FilePath) -> set[str]:
    """Every cell of a label file, as it is not yet known which column names the items."""
    return set(chain(*read_table(labels, header=False).columns()))


def read_input(
    path: FilePath,
    *,
    kind: Kind | None = None,
    ids: IdStyle = "full",
    first: int | None = None,
    way: Way = "max",
    cluster: Axis | None = None,
    labelled: Collection[str] = (),
) -> Data:
    """Read sequences, a hit table, a distance matrix or a feature table, of two or more items.

    `kind` overrides what is recognised. `first` keeps the first items, `way` joins the two
    directions of a pair, and `cluster` (or else `labelled`) picks a feature table's axis.
    """
    if kind is not None and kind not in get_args(Kind):
        raise unknown_choice("kind", kind, get_args(Kind))
    start = "" if is_workbook(path) else _first_lines(path)
    is_fasta = _SEQUENCE_START.match(start) or _SEQUENCE_SUFFIX.search(str(path))
    data: Data
    if kind == "protein" or kind == "dna":
        data = read_fasta(path, alphabet=kind, ids=ids, first=first)
    elif kind is None and is_fasta:
        data = read_fasta(path, ids=ids, first=first)
    elif kind != "features" and phylip.FIRST_LINE.fullmatch(start.partition("\n")[0]):
        data = matrix.from_square(path, *phylip.read_phylip(path), kind=kind, way=way)
    else:
        table = read_table(path)
        if kind in (None, "hits") and not _is_matrix(table) and (kind or looks_like_hits(table)):
            data = _scores(table, ids, way, certain=bool(kind))
        elif kind != "features" and (kind or _is_matrix(table)):
            data = matrix.from_square(path, *matrix.read_square(table), kind=kind, way=way)
        else:
            data = read_features(table, cluster=cluster, labelled=labelled)
            if kind is None and matrix.resembles_matrix(data):
                raise InputError(
                    f"{path}: this looks like a distance matrix whose rows and columns are not "
                    "named alike; correct the names, or give --kind distances or --kind features"
                )

    if first is not None and first < len(data):
        data = data.take(range(first))
    if len(data) < 2:
        raise InputError(f"{path}: {data.ids[0]!r} is the only item; at least two are needed")
    return data


def _first_lines(path: FilePath) -> str:
    with open_text(path) as handle:
        start = "".join(islice((line.lstrip() for line in handle if not _SKIPPED.match(line)), 3))
    if not start:
        raise InputError(f"{path}: the file is empty")
    for advice, opening in _OTHER_FORMATS.items():
        if re.match(opening, start):
            raise InputError(f"{path}: this looks like {advice}")
    return start


def _is_matrix(table: Table) -> bool:
    """Rows named after columns, though a hit table's first query may be a subject in its row."""
    return matrix.names_match(table) and len({cells[0] for _, cells in table.sample}) > 1


def _scores(table: Table, ids: IdStyle, way: Way, *, certain: bool) -> Scores:
    path = table.path
    hits = read_hits(path, ids=ids)
    if not certain and hits.subjects.min() > hits.queries.max():
        raise InputError(
            f"{path}: no subject is also a query, so this is not an all-against-all search; give "
            "--kind hits to use it anyway, or put measurements in a row per item"
        )
    scores = hits.scores(way)
    if not (certain or names_a_score(table)) and matrix.may_be_distances(scores):
        raise InputError(
            f"{path}: these pairs' values may be distances; give --kind hits if larger means more "
            "alike, or else give a square matrix of the distances"
        )
    return scores
