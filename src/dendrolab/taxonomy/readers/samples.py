"""A survey's input: a file of reads for each sample, or sequence variants with their counts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import md5
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dendrolab.core.arrays import Floats
from dendrolab.errors import InputError, TooLargeError, name_some
from dendrolab.io.fasta import split_header
from dendrolab.io.numbers import is_number, is_text
from dendrolab.io.tables import Table, read_table
from dendrolab.io.text import FilePath, excerpt, note_line, open_text, stem_of
from dendrolab.taxonomy.readers.markers import Markers, origin_of, read_markers

MOST_SEQUENCES = 5_000_000

_ENDINGS = (".fa", ".fas", ".fasta", ".fna", ".fq", ".fastq")
_COPIES = re.compile(r";size=([0-9]{1,12})(?:;|$)")
_SECOND_MATE = re.compile(r"(?<=[_.])(R?)2(?=(?:_001)?$)")
# mothur and spreadsheets put these beside the counts.
_NOT_COUNTS = re.compile(r"(?:grand )?totals?|sum|label|num(?:otus|asvs)", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """`counts` has a row for each of the `ids` and a column for each of the samples' `names`."""

    names: tuple[str, ...]
    ids: tuple[str, ...]
    residues: tuple[str, ...]
    counts: csr_array
    notes: tuple[str, ...]


def files_by_sample(paths: Sequence[FilePath]) -> dict[str, Path]:
    """A sample is called after its file or, where that is not enough, its folder too."""
    files = [file for path in map(Path, paths) for file in _sequence_files(path)]
    for name_of in (stem_of, lambda file: f"{file.absolute().parent.name}_{stem_of(file)}"):
        names = list(map(name_of, files))
        if len(set(names)) == len(names):
            return dict(zip(names, files, strict=True))
    repeated = Counter(map(stem_of, files)).most_common(1)[0][0]
    raise InputError(f"two files would both be the sample {repeated!r}; give each sample once")


def _sequence_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    shown = (file for file in path.iterdir() if not file.name.startswith("."))
    files = sorted(f for f in shown if f.name.lower().removesuffix(".gz").endswith(_ENDINGS))
    if not files:
        raise InputError(f"{path}: the folder has no FASTA or FASTQ file")
    return files


def collapse_reads(reads: Mapping[str, Markers]) -> Samples:
    """Each distinct sequence once, the commonest first, under its MD5 sum as in QIIME 2."""
    numbers: dict[str, int] = {}
    columns = []
    for source in reads.values():
        copies: Counter[int] = Counter()
        for header, sequence, _ in () if _is_blank(source) else read_markers(source):
            size = _COPIES.search(header)
            if sequence:
                copies[numbers.setdefault(sequence, len(numbers))] += int(size[1]) if size else 1
            if len(numbers) > MOST_SEQUENCES:
                raise TooLargeError(
                    f"more than {MOST_SEQUENCES:,} distinct reads; denoise them first, "
                    "and give the variants with --counts"
                )
        columns.append(np.array(list(copies.items()), dtype=np.int64).reshape(-1, 2))
    if not numbers:
        raise InputError("no sample has any reads")
    rows, values = np.concatenate(columns).T
    samples = np.repeat(np.arange(len(columns)), list(map(len, columns)))
    counts = csr_array((values, (rows, samples)), shape=(len(numbers), len(columns)))
    distinct, totals = list(numbers), counts.sum(axis=1).tolist()
    order = sorted(numbers.values(), key=lambda row: (-totals[row], distinct[row]))
    residues = tuple(distinct[row] for row in order)
    ids = tuple(md5(one.encode(), usedforsecurity=False).hexdigest() for one in residues)
    names = tuple(map(str, reads))
    mates = [name for name in names if name != _SECOND_MATE.sub(r"\g<1>1", name) in names]
    notes = []
    if 2 * len(mates) == len(names):
        notes.append(f"Each file is a sample. If {mates[0]} holds second mates, merge pairs first.")
    return Samples(names, ids, residues, counts[order], tuple(notes))


def _is_blank(source: Markers) -> bool:
    """Filtering leaves the file of a negative control empty."""
    if not isinstance(source, str | PathLike):
        return isinstance(source, list | tuple | dict) and not source
    if not Path(source).is_file():
        return False
    with open_text(source) as handle:
        return not any(map(str.strip, handle))


def counted_variants(variants: Markers, table: Any) -> Samples:
    """`table` is a file or a DataFrame, either way round, keyed by identifier or by sequence."""
    lines: dict[str, int] = {}
    residues = []
    for header, sequence, line in read_markers(variants):
        note_line(lines, _identifier(header), line, origin_of(variants))
        residues.append(sequence)
    rows_by_key = {key: row for keys in (residues, lines) for row, key in enumerate(keys)}
    keys, names, values = _read_counts(table)
    known = [sum(_identifier(key) in rows_by_key for key in axis) for axis in (keys, names)]
    # Samples may be numbered as the variants are, so a side that matches wholly wins.
    if known[0] < len(keys) and (known[1] == len(names) or known[1] > known[0]):
        keys, names, values = names, keys, values.T
    origin = origin_of(table)
    if strays := [key for key in keys if _identifier(key) not in rows_by_key]:
        raise InputError(f"{origin}: there is no sequence for {name_some(strays)}")
    for axis in (keys, names):
        if repeated := [name for name, count in Counter(axis).items() if count > 1 or not name]:
            raise InputError(f"{origin}: the name {repeated[0]!r} is repeated or missing")
    if faults := np.argwhere(~(values >= 0) | np.isinf(values)).tolist():
        row, column = faults[0]
        where = f"{excerpt(keys[row])} in {excerpt(names[column])}"
        raise InputError(f"{origin}: the count of {where} is missing or below 0")
    if not values.any():
        raise InputError(f"{origin}: every count is 0")
    rows = [rows_by_key[_identifier(key)] for key in keys]
    ids = list(lines)
    left_out = [ids[row] for row in sorted(set(range(len(ids))) - set(rows))]
    notes = [f"Sequences with no counts were left out: {name_some(left_out)}."] * bool(left_out)
    return Samples(
        tuple(names),
        tuple(ids[row] for row in rows),
        tuple(residues[row] for row in rows),
        csr_array(values if (values % 1).any() else values.astype(np.int64)),
        tuple(notes),
    )


def _identifier(header: str) -> str:
    return split_header(header)[0].partition(";size=")[0]


def _read_counts(source: Any) -> tuple[list[str], list[str], Floats]:
    """The names of the rows and of the columns, and the numbers. Columns of text are left out."""
    if not isinstance(source, str | PathLike):
        numbers = source.select_dtypes("number")
        return [*map(str, numbers.index)], [*map(str, numbers.columns)], numbers.to_numpy(float)
    table = read_table(source)
    # Row numbers, or the label in mothur's shared file, may come before the names.
    key = int(table.header[0] == "label" or (table.has_row_numbers and _is_text(table, 1)))
    counted = [
        column
        for column in range(key + 1, table.width)
        if not (_NOT_COUNTS.fullmatch(table.header[column]) or _is_text(table, column))
    ]
    rows = [(line, cells) for line, cells in table.rows() if not _NOT_COUNTS.fullmatch(cells[key])]
    if not (counted and rows):
        raise InputError(f"{source}: not a table of counts, with names along the top and the side")
    values = [table.numbers([cells[at] for at in counted], line) for line, cells in rows]
    return [cells[key] for _, cells in rows], [table.header[at] for at in counted], np.array(values)


def _is_text(table: Table, column: int) -> bool:
    """A stray word among numbers does not make a column text; it is an error."""
    cells = [row[column] for _, row in table.sample if column < len(row)]
    return any(map(is_text, cells)) and not any(map(is_number, cells))
