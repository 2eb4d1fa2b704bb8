"""Known classes: a table of identifiers, with a column per level."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from dendrolab.core.dataset import Labels
from dendrolab.errors import InputError, name_some
from dendrolab.io.fasta import shorten_id
from dendrolab.io.numbers import is_number
from dendrolab.io.tables import Table, read_table
from dendrolab.io.text import FilePath, excerpt


def read_labels(path: FilePath, ids: Collection[str] = ()) -> Labels:
    """Read a label table, with or without a header. An empty cell means "not labelled".

    `ids`, the items to be labelled, settle which column holds identifiers (the first otherwise)
    and whether the first row is a header.
    """
    table = read_table(path)
    if table.width < 2:
        raise InputError(f"{path}: a label file needs a column of identifiers and one of labels")
    rows = list(table.without_header().rows(ragged=True))
    known = set(map(_loose, ids))
    key = max(range(table.width), key=lambda at: len(known & {_loose(row[at]) for _, row in rows}))
    body = [cells for _, cells in rows[1:]]
    names: Sequence[str] = ()
    if _has_header(table, body, known):
        names, rows = table.header, list(table.rows(ragged=True))

    labels: Labels = {}
    for column in range(table.has_row_numbers, len(rows[0][1]) if rows else 0):
        if column != key and (level := _level(path, rows, key, column)):
            name = names[column] if names and names[column] else "label"
            labels[f"{name}_{len(labels) + 1}" if name in labels else name] = level
    if not labels:
        raise InputError(f"{path}: there are no labels")
    return labels


def _has_header(table: Table, body: list[list[str]], known: set[str]) -> bool:
    top = table.header
    if known.intersection(map(_loose, top)):
        return False
    recurs = any(name and name == cells[at] for cells in body for at, name in enumerate(top))
    return table.has_id_heading or not (recurs or any(map(is_number, top)))


def _level(
    path: FilePath, rows: list[tuple[int, list[str]]], key: int, column: int
) -> dict[str, str]:
    seen: dict[str, tuple[int, str]] = {}
    for line, cells in rows:
        name, label = cells[key], unicodedata.normalize("NFC", cells[column])
        if name and label and seen.setdefault(name, (line, label))[1] != label:
            raise InputError(
                f"{path}: {excerpt(name)} has different labels on lines {seen[name][0]} and {line}"
            )
    return {name: label for name, (_, label) in seen.items()}


def _loose(name: str) -> str:
    """What two spellings of one identifier share: no `>`, one form of accents, the accession."""
    return shorten_id(unicodedata.normalize("NFC", name).removeprefix(">"), "accession")


def match_labels(
    labels: Labels, ids: Sequence[str], source: object
) -> tuple[Labels, tuple[str, ...]]:
    """The labels of these items, under the items' own identifiers, and notes on what is left.

    A UniProt or InterPro identifier also matches its bare accession. Raises `InputError` if
    nothing matches.
    """
    named = dict.fromkeys(name for level in labels.values() for name in level)
    found = {name: name for name in ids if name in named}
    spare = [name for name in named if name not in found]
    loose = {_loose(name): name for name in spare}
    repeats = Counter(map(_loose, spare))
    for name in ids:
        if name not in found and repeats[key := _loose(name)] == 1:
            found[name] = loose[key]
    if not found:
        raise InputError(
            f"{source}: no label matches an item; the labels name {name_some(named, 3)}, "
            f"but the items are {name_some(ids, 3)}"
        )

    notes = []
    if missing := [name for name in ids if name not in found]:
        notes.append(
            f"{len(missing):,} of {len(ids):,} items have no label: {name_some(missing, 3)}."
        )
    used = set(found.values())
    if unused := [name for name in named if name not in used]:
        notes.append(
            f"Labels for {len(unused):,} other items were not used: {name_some(unused, 3)}."
        )
    matched = {
        title: {name: level[found[name]] for name in ids if found.get(name) in level}
        for title, level in labels.items()
    }
    return {title: level for title, level in matched.items() if level}, tuple(notes)
