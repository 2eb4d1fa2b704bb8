"""Any input of a sweep, recognised from its content."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import get_args

from dendrolab.core.dataset import Data, Dataset, Kind, Labels
from dendrolab.core.hits import Way
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError, unknown_choice
from dendrolab.io import catalogue, matrix
from dendrolab.io.fasta import IdStyle, read_fasta
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.io.pair_layouts import looks_like_pairs
from dendrolab.io.sequence_formats import sequence_format
from dendrolab.io.sheets import GEO_METADATA, is_workbook
from dendrolab.io.tables import Table, read_table
from dendrolab.io.text import FilePath, first_lines, sha256_of, stem_of
from dendrolab.sweep.readers import phylip
from dendrolab.sweep.readers.embeddings import is_embedding, read_embedding
from dendrolab.sweep.readers.features import Axis, read_features
from dendrolab.sweep.readers.gct import is_gct, read_gct
from dendrolab.sweep.readers.pairs import read_pair_list

_SEQUENCE_SUFFIX = re.compile(r"\.(?:fa|faa|fas|fasta|fna|ffn|fq|fastq|pep)(?:\.gz)?$", re.I)
_SKIPPED = r"#|;[^;]*$|$"
_SEQUENCE_START = re.compile(r">|@[^\n]*\n[A-Za-z]+\s*\n")
_NEWICK = re.compile(r"\(\s*\(|\(.*;\s*$")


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
    alone: bool = False,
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
        path,
        kind=kind,
        ids=ids or "full",
        first=first,
        way=way,
        cluster=cluster,
        alone=alone,
        labelled=labelled,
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
    alone: bool = False,
) -> Data:
    """Read sequences, a hit table, distances, a feature table or embeddings, of two or more items.

    `kind` overrides what is recognised. `first` keeps the first items, `way` joins the two
    directions of a pair, and `cluster` (or else `labelled`) picks a feature table's axis.
    `alone` allows a single item.
    """
    if kind is not None and kind not in get_args(Kind):
        raise unknown_choice("kind", kind, get_args(Kind))
    is_vectors = is_embedding(path)
    start = "" if is_vectors or is_workbook(path) else _first_lines(path)
    is_sequences = _SEQUENCE_START.match(start) or (start and sequence_format(path))
    data: Data
    if is_vectors:
        data = _from_vectors(path, kind=kind, first=first, way=way, cluster=cluster)
    elif kind == "protein" or kind == "dna":
        data = read_fasta(path, alphabet=kind, ids=ids, first=first)
    elif kind is None and (is_sequences or _SEQUENCE_SUFFIX.search(str(path))):
        data = read_fasta(path, ids=ids, first=first)
    elif kind != "features" and phylip.FIRST_LINE.fullmatch(start.partition("\n")[0]):
        data = matrix.from_square(path, *phylip.read_phylip(path), kind=kind, way=way)
    else:
        table = read_table(path)
        if kind in (None, "features") and is_gct(table):
            data = read_gct(path, cluster=cluster, labelled=labelled)
        elif kind != "features" and _is_pair_list(table, kind):
            data = read_pair_list(table, kind=kind, ids=ids, way=way)
        elif kind != "features" and (kind or _is_matrix(table)):
            data = matrix.from_square(path, *matrix.read_square(table), kind=kind, way=way)
        else:
            data = read_features(table, cluster=cluster, labelled=labelled)
            if kind is None and matrix.resembles_matrix(data):
                raise InputError(
                    f"{path}: this looks like a matrix whose rows and columns are not named alike; "
                    "give --kind distances if it holds distances, or --kind features if it holds "
                    "measurements, or else correct the names"
                )

    if first is not None and first < len(data):
        data = data.take(range(first))
    if len(data) < 2 and not alone:
        raise InputError(f"{path}: {data.ids[0]!r} is the only item; at least two are needed")
    return data


def _from_vectors(
    path: FilePath, *, kind: Kind | None, first: int | None, way: Way, cluster: Axis | None
) -> Data:
    vectors = read_embedding(path, first=first)
    is_square = len(vectors) == len(vectors.columns)
    if is_square and (kind == "distances" or kind == "hits"):
        data = matrix.from_square(path, vectors.ids, vectors.values, kind=kind, way=way)
        return replace(data, notes=(*vectors.notes, *data.notes))
    if kind not in (None, "features") or cluster == "columns":
        raise InputError(f"{path}: this holds a vector per item; leave out --kind and --cluster")
    if kind is None and matrix.resembles_matrix(vectors):
        raise InputError(
            f"{path}: this array is symmetric; give --kind distances if it holds distances, "
            "--kind hits if it holds similarities, or else --kind features"
        )
    return vectors


def _first_lines(path: FilePath) -> str:
    start = first_lines(path, 3, _SKIPPED)
    if not start:
        raise InputError(f"{path}: the file is empty")
    if _NEWICK.match(start):
        raise InputError(
            f"{path}: this looks like a Newick tree; give the sequences or distances that it "
            "came from"
        )
    if GEO_METADATA.match(start):
        start = first_lines(path, 3, f"{GEO_METADATA.pattern}|{_SKIPPED}")
        if start.count("\n") < 2:
            raise InputError(
                f"{path}: this GEO series matrix holds no values, as is usual for sequencing; "
                "give the table among the series' supplementary files"
            )
    return start


def _is_matrix(table: Table) -> bool:
    """Rows named after columns, though a hit table's first query may be a subject in its row."""
    return matrix.names_match(table) and len({cells[0] for _, cells in table.sample}) > 1


def _is_pair_list(table: Table, kind: Kind | None) -> bool:
    return not _is_matrix(table) and (kind == "hits" or looks_like_pairs(table))
