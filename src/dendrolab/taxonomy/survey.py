"""Several samples with their sequences named, and how much of each taxon they hold."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dendrolab.core.arrays import Floats, Mask
from dendrolab.errors import unknown_choice
from dendrolab.taxonomy.assignments import QUERIES_IN_MEMORY, Assignment, assign_names
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.preparation import Say, say_nothing
from dendrolab.taxonomy.readers.samples import Samples
from dendrolab.taxonomy.reference import Lineage

UNASSIGNED = "Unassigned"


class Abundance(NamedTuple):
    """`counts[sample, taxon]` at one rank, the commonest taxon first. Every read is in one.

    A taxon that is not `named` there is called after the last name that its reads were given.
    """

    taxa: list[str]
    named: Mask
    counts: Floats

    @property
    def shares(self) -> Floats:
        """Each sample's counts over its total; a sample with no reads has only zeros."""
        totals = self.counts.sum(axis=1, keepdims=True)
        shares: Floats = self.counts / np.where(totals, totals, 1)
        return shares


@dataclass(frozen=True, eq=False, repr=False)
class NamedSamples:
    """An assignment for each of the samples' sequences."""

    samples: Samples
    ranks: tuple[str, ...]
    assignments: list[Assignment]

    def abundance(self, rank: str) -> Abundance:
        if rank not in self.ranks:
            raise unknown_choice("rank", rank, self.ranks)
        depth = self.ranks.index(rank) + 1
        numbers: dict[Lineage, int] = {}
        rows = [numbers.setdefault(one.names[:depth], len(numbers)) for one in self.assignments]
        members = csr_array((np.ones(len(rows), dtype=np.int64), (rows, range(len(rows)))))
        counts = (members @ self.samples.counts).toarray()
        paths, totals = list(numbers), counts.sum(axis=1)
        order = sorted(numbers.values(), key=lambda row: (-totals[row], paths[row]))
        paths = [paths[row] for row in order]
        return Abundance(_labels(paths), np.array([bool(p[-1]) for p in paths]), counts[order].T)

    def named_reads(self) -> Floats:
        """The reads that were named, by rank and sample."""
        named = np.array([list(map(bool, one.names)) for one in self.assignments])
        reads: Floats = named.T.astype(np.int64) @ self.samples.counts
        return reads


def name_samples(
    samples: Samples, classifier: Classifier, *, threads: int | None, say: Say = say_nothing
) -> NamedSamples:
    assignments: list[Assignment] = []
    for first in range(0, len(samples.residues), QUERIES_IN_MEMORY):
        if first and first % (5 * QUERIES_IN_MEMORY) == 0:
            say(f"{first:,} of {len(samples.residues):,} distinct sequences done")
        part = samples.residues[first : first + QUERIES_IN_MEMORY]
        assignments += assign_names(part, classifier, threads=threads)
    return NamedSamples(samples, classifier.indexed.reference.ranks, assignments)


def _labels(paths: list[Lineage]) -> list[str]:
    """Each taxon's own name, or its whole lineage where two would have the same."""
    short = list(map(_label, paths))
    uses = Counter(short)
    return [
        name if uses[name] == 1 else ";".join(path) for name, path in zip(short, paths, strict=True)
    ]


def _label(path: Lineage) -> str:
    last = next(filter(None, reversed(path)), "")
    if not last:
        return UNASSIGNED
    if not path[-1]:
        return f"{last} (unclassified)"
    # Greengenes and EUKARYOME give a species' epithet alone.
    return (
        f"{path[-2]} {last}"
        if len(path) > 1 and path[-2] and last.isalpha() and last.islower()
        else last
    )
