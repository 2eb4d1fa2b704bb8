"""Several samples as one matrix."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import hstack

from dendrolab.cells.counts import SAMPLE, SYMBOL, Annotations, Counts
from dendrolab.cells.expression import LIBRARY_SIZE
from dendrolab.cells.readers.counts import described, read_counts
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.identifiers import numbered_repeats
from dendrolab.errors import InputError, name_some
from dendrolab.io.text import stem_of

_VERSION = re.compile(r"(?<=\d{11})\.\d+$")
_FEWEST_SHARED = 0.1
# What counting programs call every sample's files.
_USUAL_NAME = re.compile(
    r"outs|matrix|counts(_(un)?filtered)?|cells_x_genes|(filtered|raw)(_.*_bc_matri.*)?"
)


def named_samples(paths: Sequence[Path]) -> dict[str, Path]:
    """Each path by the last of its parts that is not a counting program's, or another's too."""
    wholes = [path.resolve() if path.name in ("", "..") else path.absolute() for path in paths]
    parts = [[*path.parts[1:-1], path.name if path.is_dir() else stem_of(path)] for path in wholes]
    if len(parts) > 1:
        parts = [[part for part in each if not _USUAL_NAME.fullmatch(part)] for each in parts]
    for back in range(1, min(map(len, parts)) + 1):
        if len(
            names := {each[-back]: path for each, path in zip(parts, paths, strict=True)}
        ) == len(paths):
            return names
    return {f"{number}_{path.name}": path for number, path in enumerate(paths, 1)}


def read_samples(sources: Mapping[str, Any], settings: CellsSettings) -> Counts:
    """The sources, by their samples' names, as one matrix on the genes that all of them have."""
    tables: dict[str, Any] = {"cells": settings.cells, "genes": settings.genes}
    if len(sources) == 1:
        counts = read_counts(*sources.values(), cells_in=settings.cells_in, **tables)
    else:
        each = {name: read_counts(one, cells_in=settings.cells_in) for name, one in sources.items()}
        counts = described(_joined(each), **tables)
    return _by_batch(counts, settings.batch) if settings.batch else counts


def _by_batch(counts: Counts, batch: str) -> Counts:
    columns = counts.cells.columns
    found = [name for name in columns if name.lower() == batch.lower()]
    if not found:
        known = f"they have {name_some(columns, 8)}" if columns else "give a table with --cells"
        raise InputError(f"the cells have no column {batch!r} for --batch; {known}")
    batch = batch if batch in columns else found[0]
    if blank := [
        cell for cell, one in zip(counts.cells.ids, columns[batch], strict=True) if not one
    ]:
        raise InputError(f"{len(blank):,} cells have no {batch}: {name_some(blank, 3)}")
    counts = replace(counts, batch=batch)
    if 2 * len(counts.sample_names) > len(counts.cells):
        raise InputError(f"{batch} differs in nearly every cell, so it does not name samples")
    return counts


def _joined(samples: Mapping[str, Counts]) -> Counts:
    each = list(samples.values())
    if len({one.looks_logged for one in each}) > 1:
        logged = name_some(name for name, one in samples.items() if one.looks_logged)
        raise InputError(f"the values of {logged} look logged, and the others' do not")
    rows = _shared_genes(samples)
    matrices = [one.matrix[shared] for one, shared in zip(each, rows, strict=True)]
    columns: dict[str, tuple[str, ...]] = {}
    for one, shared in zip(each, rows, strict=True):
        # Where one sample has only identifiers and another only symbols, both are kept.
        named = {SYMBOL: one.symbols} if one.symbols != one.genes.ids else {}
        for name, column in (one.genes.columns | named).items():
            columns.setdefault(name, tuple(column[row] for row in shared))
    genes = Annotations(tuple(each[0].genes.ids[row] for row in rows[0]), columns)
    notes = [f"{name}: {note}" for name, one in samples.items() for note in one.notes]
    if len(genes) < max(len(one.genes) for one in each):
        notes.append(f"The {len(genes):,} genes that every sample has were used.")
    factors = None
    if all(one.size_factors is not None for one in each):
        factors = np.concatenate(list(map(_comparable_factors, each)))
    matrix = hstack(matrices, format="csr")
    return Counts(matrix, genes, _cells(samples), factors, SAMPLE, tuple(notes))


def _shared_genes(samples: Mapping[str, Counts]) -> list[Ints]:
    """Each sample's rows for the same genes, by identifier or by symbol, whichever finds more."""

    def shared(names: list[tuple[str, ...]]) -> list[Ints]:
        rows = [{name: row for row, name in enumerate(numbered_repeats(one))} for one in names]
        common = [name for name in rows[0] if all(name in other for other in rows)]
        return [np.array([one[name] for name in common], dtype=int) for one in rows]

    each = samples.values()
    by_id = shared([tuple(_VERSION.sub("", name) for name in one.genes.ids) for one in each])
    rows = max(by_id, shared([one.symbols for one in each]), key=lambda rows: len(rows[0]))
    if len(rows[0]) < _FEWEST_SHARED * min(len(one.genes) for one in each):
        examples = (f"{name} has {name_some(one.genes.ids, 2)}" for name, one in samples.items())
        raise InputError(
            f"the samples share only {len(rows[0]):,} genes ({'; '.join(examples)}): "
            "give them the same kind of gene names"
        )
    return rows


def _comparable_factors(counts: Counts) -> Floats:
    """Each sample's factors are on a scale of their own, so bring its mean cell to 10,000."""
    factors = np.asarray(counts.size_factors)
    return np.asarray(factors * counts.matrix.sum() / factors.sum() / LIBRARY_SIZE)


def _cells(samples: Mapping[str, Counts]) -> Annotations:
    tables = [one.cells for one in samples.values()]
    uses = Counter(name for table in tables for name in table.ids)
    owners = tuple(name for name, one in samples.items() for _ in one.cells.ids)
    names = (name for table in tables for name in table.ids)
    ids = (
        name if uses[name] == 1 else f"{owner}_{name}"
        for owner, name in zip(owners, names, strict=True)
    )
    columns = {
        heading: tuple(
            value for table in tables for value in table.columns.get(heading, ("",) * len(table))
        )
        for heading in dict.fromkeys(heading for table in tables for heading in table.columns)
    }
    return Annotations(tuple(ids), columns).with_column(SAMPLE, owners)
