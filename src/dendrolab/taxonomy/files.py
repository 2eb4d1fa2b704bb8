"""Classifying a file of queries as a stream, with no service running."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from dendrolab.io.fasta import split_header
from dendrolab.io.tables import tsv_rows
from dendrolab.storage.cache import Cache
from dendrolab.storage.outputs import OutputFile
from dendrolab.taxonomy.assignments import (
    QUERIES_IN_MEMORY,
    assign_names,
    tabbed_row,
    table_header,
    table_row,
)
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.preparation import Say, prepare_classifier, say_nothing
from dendrolab.taxonomy.readers.markers import read_markers
from dendrolab.taxonomy.readers.references import ReferenceSource


@dataclass(frozen=True)
class Tally:
    """How many queries there were, and how many were named at each rank."""

    queries: float
    named: Mapping[str, float]
    notes: list[str]
    unit: str = "queries"

    def __str__(self) -> str:
        shares = (f"{rank} {count / self.queries:.1%}" for rank, count in self.named.items())
        return f"Named, of {self.queries:,.0f} {self.unit}: {', '.join(shares)}."


def classify_file(
    queries: Path,
    reference: ReferenceSource,
    out: Path,
    options: Options,
    *,
    cache: Cache,
    threads: int | None = None,
    say: Say = say_nothing,
) -> Tally:
    """Write a line to `out` for each query, in input order. `say` is told of slow steps.

    `out` appears only once it is whole. The reference's index and calibration are cached.
    """
    output = OutputFile(out, inputs=[queries, *reference.paths])
    markers = read_markers(queries)
    # A fault in the first queries shows before the reference is prepared.
    first = list(islice(markers, QUERIES_IN_MEMORY))
    classifier = prepare_classifier(reference, options, cache=cache, threads=threads, say=say)
    known = classifier.indexed.reference
    total, named = 0, np.zeros(len(known.ranks), dtype=np.int64)
    with output.open() as handle:
        if options.format == "tsv":
            handle.write(tsv_rows([table_header(known.ranks)]))
        for batch in chain([first], iter(lambda: list(islice(markers, QUERIES_IN_MEMORY)), [])):
            found = assign_names([entry.sequence for entry in batch], classifier, threads=threads)
            rows = (
                table_row(split_header(entry.header)[0], assignment)
                if options.format == "tsv"
                else tabbed_row(entry.header, assignment, known.ranks)
                for entry, assignment in zip(batch, found, strict=True)
            )
            handle.write(tsv_rows(rows))
            total += len(batch)
            named += np.sum([list(map(bool, one.names)) for one in found], axis=0)
            if total % (5 * QUERIES_IN_MEMORY) == 0:
                say(f"{total:,} queries done")
    return Tally(total, dict(zip(known.ranks, named.tolist(), strict=True)), output.notes)
