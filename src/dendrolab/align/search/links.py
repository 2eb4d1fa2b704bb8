"""The exact scores of a set's candidate pairs, reusing those that an earlier run found."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dendrolab.align.blocks import Aligner
from dendrolab.align.incremental import distinct, positions
from dendrolab.align.scoring import PROTEIN, Encoded, local_scheme
from dendrolab.align.search.seeds import Scan, Sieve, plan_scans, scan_seeds, sorted_set
from dendrolab.core.arrays import Ints
from dendrolab.core.condensed import pair_count
from dendrolab.core.sequences import Sequences
from dendrolab.parallel import Progress, parallel_map

_QUERIES_AT_ONCE, _PROBED = 256, 1000


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """A sparse graph over distinct proteins, from short to long: `first` < `second`, in order."""

    residues: tuple[str, ...]
    sieve: Sieve
    first: Ints
    second: Ints
    raw: Ints


class Pairs(NamedTuple):
    """Pairs to align, in order of query."""

    encoded: Encoded
    queries: Ints
    subjects: Ints


class Search:
    """Scan for the pairs that `known` lacks, align them, and assemble the graph.

    Sequences are matched by their residues, so names and order may have changed.
    """

    def __init__(self, sequences: Sequences, known: Links | None = None) -> None:
        self._residues = distinct(sequences, local_scheme("protein"))
        self._encoded = PROTEIN.encode(self._residues)
        self._sieve = Sieve.for_size(len(self._encoded.codes))
        self._known = known if known is not None and known.sieve == self._sieve else None
        is_old = positions(self._residues, self._known.residues if self._known else ()) >= 0
        self._new_first = np.argsort(is_old, kind="stable")
        self._new = int(np.count_nonzero(~is_old))

    def scans(self, count: int) -> list[Scan]:
        """At most `count` jobs for `scan_seeds`; none if every sequence is known."""
        encoded = PROTEIN.encode([self._residues[item] for item in self._new_first])
        return plan_scans(encoded, self._new, self._sieve, count)

    def candidates(self, found: Iterable[Ints], count: int) -> list[Pairs]:
        """At most `count` jobs for `align_pairs`, of about equal cost, from the scans' results."""
        ends = np.divmod(sorted_set(list(found)), len(self._residues))
        _, queries, subjects = _by_query(self._encoded, *(self._new_first[end] for end in ends))
        lengths = self._encoded.lengths
        cells = np.cumsum(lengths[queries] * lengths[subjects])
        cuts = np.searchsorted(cells, np.linspace(0, cells.max(initial=0), count + 1)[1:-1])
        spans = pairwise(sorted({0, *cuts.tolist(), len(cells)}))
        return [Pairs(self._encoded, queries[a:b], subjects[a:b]) for a, b in spans]

    def assemble(self, jobs: Iterable[Pairs], results: Iterable[Ints]) -> Links:
        empty = np.empty(0, np.int32)
        columns: list[tuple[Ints, Ints, Ints]] = [(empty, empty, empty)]
        for job, raw in zip(jobs, results, strict=True):
            columns.append((np.minimum(*job[1:]), np.maximum(*job[1:]), raw))
        if known := self._known:
            now = positions(known.residues, self._residues).astype(np.int32)
            kept = (now[known.first] >= 0) & (now[known.second] >= 0)
            columns.append((now[known.first[kept]], now[known.second[kept]], known.raw[kept]))
        first, second, raw = map(np.concatenate, zip(*columns, strict=True))
        order = np.argsort(first * np.int64(len(self._residues)) + second)
        return Links(self._residues, self._sieve, first[order], second[order], raw[order])


def candidate_share(sequences: Sequences) -> float:
    """An estimate of the share of all pairs of different sequences that a search would align."""
    different = distinct(sequences, local_scheme("protein"))
    sample = np.random.default_rng(0).permutation(len(different))[:_PROBED]
    encoded = PROTEIN.encode([different[item] for item in sample])
    sieve = Sieve.for_size(sum(map(len, different)))
    found = sum(len(scan_seeds(scan)) for scan in plan_scans(encoded, len(sample), sieve, 1))
    return found / max(pair_count(len(sample)), 1)


def _by_query(encoded: Encoded, some: Ints, others: Ints) -> Pairs:
    """A query's subjects share vectors, so each pair goes to the end that has more pairs."""
    count = len(encoded.lengths)
    degrees = np.bincount(some, minlength=count) + np.bincount(others, minlength=count)
    keys = np.where(degrees[some] >= degrees[others], some * count + others, others * count + some)
    keys.sort()
    return Pairs(encoded, *(end.astype(np.int32) for end in np.divmod(keys, count)))


def align_pairs(
    pairs: Pairs, *, threads: int | None = None, progress: Progress | None = None
) -> Ints:
    """Each pair's raw score."""
    aligner = Aligner(local_scheme("protein"), pairs.encoded)
    raw = np.empty(len(pairs.queries), dtype=np.int32)
    bounds = np.flatnonzero(np.diff(pairs.queries, prepend=-1, append=-1)).tolist()

    def fill(first: int) -> None:
        for start, end in pairwise(bounds[first : first + _QUERIES_AT_ONCE + 1]):
            query = pairs.queries[start : start + 1].astype(np.int64)
            raw[start:end] = aligner.block(query, pairs.subjects[start:end].astype(np.int64))[0]

    parallel_map(fill, range(0, len(bounds), _QUERIES_AT_ONCE), threads=threads, progress=progress)
    return raw
