"""A classifier's results, as a table with a column per rank or in vsearch's `--tabbedout` form."""

from collections.abc import Sequence
from typing import NamedTuple

from dendrolab.taxonomy.calls import is_named
from dendrolab.taxonomy.classifier import Classifier
from dendrolab.taxonomy.readers.lineages import RANK_LABELS
from dendrolab.taxonomy.reference import Lineage

TABLE = "classified.tsv"
QUERIES_IN_MEMORY = 20_000

_STRANDS = {1: "+", -1: "-", 0: ""}


class Assignment(NamedTuple):
    """One query's best lineage, the confidence in each of its names, and those that are given."""

    proposed: Lineage
    confidence: tuple[float, ...]
    names: Lineage
    strand: str


def assign_names(
    sequences: Sequence[str], classifier: Classifier, *, threads: int | None = None
) -> list[Assignment]:
    calls = classifier.classify(sequences, threads=threads)
    reference, named = classifier.indexed.reference, classifier.indexed.named
    given = is_named(calls, named, classifier.cutoffs)
    stated = calls.confidence * named[calls.records]
    unnamed = ("",) * len(reference.ranks)
    columns = (column.tolist() for column in (calls.records, stated, given, calls.strands))
    assignments = []
    for record, confidence, passed, strand in zip(*columns, strict=True):
        proposed = reference.lineages[record] if strand else unnamed
        names = tuple(name * kept for name, kept in zip(proposed, passed, strict=True))
        assignments.append(Assignment(proposed, tuple(confidence), names, _STRANDS[strand]))
    return assignments


def table_header(ranks: Sequence[str]) -> list[str]:
    columns = (column for rank in ranks for column in (rank, f"{rank}_confidence"))
    return ["id", *columns, "strand"]


def table_row(identifier: str, assignment: Assignment) -> list[object]:
    row: list[object] = [identifier]
    for name, confidence in zip(assignment.names, assignment.confidence, strict=True):
        row += [name, round(confidence, 3)]
    return [*row, assignment.strand]


def tabbed_row(header: str, assignment: Assignment, ranks: Sequence[str]) -> list[object]:
    labels = [RANK_LABELS[rank] for rank in ranks]
    proposed = zip(labels, assignment.proposed, assignment.confidence, strict=True)
    given = zip(labels, assignment.names, strict=True)
    return [
        header.partition("\t")[0],
        ",".join(f"{label}:{name}({share:.2f})" for label, name, share in proposed if name),
        assignment.strand,
        ",".join(f"{label}:{name}" for label, name in given if name),
    ]
