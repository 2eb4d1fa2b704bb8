"""Classifying a file of queries as a stream, with no service running."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from dendrolab.errors import InputError
from dendrolab.io.text import sha256_of
from dendrolab.storage.cache import Cache
from dendrolab.storage.fingerprint import cache_key
from dendrolab.storage.outputs import atomic_file
from dendrolab.taxonomy.assignments import assignment_header, assignment_lines
from dendrolab.taxonomy.calibrated import Calibration, calibrate
from dendrolab.taxonomy.calls import is_named
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.indexed import Indexed, index_reference
from dendrolab.taxonomy.options import Options
from dendrolab.taxonomy.readers.markers import read_markers
from dendrolab.taxonomy.readers.references import ReferenceFiles, read_reference

QUERIES_IN_MEMORY = 20_000


@dataclass(frozen=True)
class Tally:
    """How many queries there were, and how many were named at each rank."""

    queries: int
    named: dict[str, int]

    def __str__(self) -> str:
        shares = (f"{rank} {count / self.queries:.1%}" for rank, count in self.named.items())
        return f"Named, of {self.queries:,} queries: {', '.join(shares)}."


def classify_file(
    queries: Path,
    reference: ReferenceFiles,
    out: Path,
    options: Options,
    *,
    cache: Cache,
    threads: int | None = None,
    say: Callable[[str], object] = lambda message: None,
) -> Tally:
    """Write a line to `out` for each query, in input order. `say` is told of slow steps.

    `out` appears only once it is whole. The reference's index and calibration are cached.
    """
    if out.is_dir():
        raise InputError(f"{out} is a folder; --out names the file to write")
    if out.is_file() and any(p.exists() and out.samefile(p) for p in (queries, *reference.paths)):
        raise InputError(f"{out} is an input and would be overwritten; choose another --out")
    markers = read_markers(queries)
    # A fault in the first queries shows before the reference is prepared.
    first = list(islice(markers, QUERIES_IN_MEMORY))
    classifier = _prepare(reference, options, cache, threads, say)
    known = classifier.indexed.reference
    total, named = 0, np.zeros(len(known.ranks), dtype=np.int64)
    with atomic_file(out) as handle:
        handle.write(assignment_header(known.ranks, options.format))
        for batch in chain([first], iter(lambda: list(islice(markers, QUERIES_IN_MEMORY)), [])):
            calls = classifier.classify([marker.sequence for marker in batch], threads=threads)
            given = is_named(calls, classifier.indexed.named, classifier.cutoffs)
            headers = [marker.header for marker in batch]
            handle.write(assignment_lines(headers, calls, given, known, options.format))
            total += len(batch)
            named += given.sum(axis=0)
            if total % (5 * QUERIES_IN_MEMORY) == 0:
                say(f"{total:,} queries done")
    return Tally(total, dict(zip(known.ranks, named.tolist(), strict=True)))


def _prepare(
    files: ReferenceFiles,
    options: Options,
    cache: Cache,
    threads: int | None,
    say: Callable[[str], object],
) -> Classifier:
    def build() -> Indexed:
        return index_reference(read_reference(files))

    def learn() -> Calibration:
        say(f"Calibrating on {len(indexed.reference):,} records; later runs reuse this.")
        return calibrate(indexed, seed=options.seed, threads=threads)

    # A pipe can be read only once, so its index cannot be looked up by its content.
    if all(path.is_file() for path in files.paths):
        content = [sha256_of(path) for path in files.paths]
        indexed = cache.remember(cache_key("index", content, files.ranks), build)
    else:
        indexed = build()
    if options.method != "calibrated":
        return Classifier(indexed, options)
    key = cache_key("calibration", indexed.records, indexed.taxa, indexed.named, options.seed)
    return Classifier(indexed, options, cache.remember(key, learn))
