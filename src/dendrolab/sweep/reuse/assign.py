"""New sequences or samples, placed in the groups of a result. The result does not change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.results import LEVELS
from dendrolab.core.sequences import Sequences
from dendrolab.distance.features import feature_dissimilarity
from dendrolab.distance.kmers import usual_kmer
from dendrolab.distance.preparation import apply_preparation, logs, prepare_features
from dendrolab.distance.sequences import sequence_dissimilarity
from dendrolab.grouping.by_identity import NO_LEADER, Leaders
from dendrolab.grouping.nearest_known import nearest_by, reaches
from dendrolab.grouping.placement import confidence, place
from dendrolab.grouping.relatives import find_relatives, joined
from dendrolab.io.tables import tsv_rows
from dendrolab.report.words import counted
from dendrolab.storage.outputs import OutputFile
from dendrolab.sweep.reuse.newcomers import read_newcomers
from dendrolab.sweep.reuse.reference import Facts, Reference, read_reference

COLUMNS = ("id", "cluster", *LEVELS, "nearest", "confidence")
_PREPARATION = ("normalise", "log", "zscore", "top_features")
# A sequence follows its best match, but one row of a table is too noisy to decide.
_MEMBERS_OF_TABLE = 3
_SAME_ROW = 1e-6


@dataclass(frozen=True, repr=False)
class Assigned:
    """A row of `COLUMNS` for each new item, in the order given, for the data set `name`."""

    name: str
    rows: list[list[object]]
    notes: list[str]

    @property
    def placed(self) -> int:
        return sum(row[1] != UNASSIGNED for row in self.rows)

    def table(self) -> bytes:
        return tsv_rows([COLUMNS, *self.rows])

    def __str__(self) -> str:
        return (
            f"Of {counted(len(self.rows), 'new item')}, {self.placed:,} joined a group of "
            f"{self.name}, and {len(self.rows) - self.placed:,} none (cluster 0)."
        )


def assign_file(new: Path, result: Path, out: Path, threads: int | None) -> Assigned:
    reference = read_reference(result)
    output = OutputFile(out, inputs=[new])
    assigned = assign_to(reference, read_newcomers(new, reference.facts), threads)
    with output.open() as handle:
        handle.write(assigned.table())
    assigned.notes.extend(output.notes)
    return assigned


def assign_to(reference: Reference, new: Sequences | Features, threads: int | None) -> Assigned:
    facts, known = reference.facts, reference.sequences
    levels = [reference.clusters(name) for name in LEVELS]
    headline = reference.clusters(facts.headline)
    if (
        known
        and isinstance(new, Sequences)
        and (facts.was_aligned or facts.method.metric != "kmer")
    ):
        found = find_relatives(known, new, threads)
        members, belongs = [1] * len(new), [True] * len(new)
    else:
        rows_of_new = len(facts.ids) + np.arange(len(new))
        found = nearest_by(_measure(reference, new, threads), reference.measured, rows_of_new)
        reach = reaches(reference.distances, headline[reference.measured])
        belongs = [one.distances[0] <= reach.get(headline[one.items[0]], 0) for one in found]
        # A known item that is given again stays where it is.
        members = [
            1 if one.distances[0] <= _SAME_ROW * one.distances[-1] else _MEMBERS_OF_TABLE
            for one in found
        ]
    rows: list[list[object]] = []
    for name, nearest, count, is_inside in zip(new.ids, found, members, belongs, strict=True):
        numbers = place(nearest, levels, count) if is_inside else [UNASSIGNED] * len(LEVELS)
        if facts.headline in LEVELS:
            number = numbers[LEVELS.index(facts.headline)]
        else:
            number = place(nearest, [headline], count)[0] if is_inside else UNASSIGNED
        closest = facts.ids[nearest.items[0]] if len(nearest.items) else None
        sure = round(confidence(nearest, headline, reference.support, number), 3)
        rows.append([name, number, *numbers, closest, sure])
    if known and isinstance(new, Sequences) and "identity" in facts.settings:
        for row, number in zip(rows, _by_identity(facts, known, new), strict=True):
            row[1], row[-1] = number, float(number != UNASSIGNED)
    return Assigned(facts.name, rows, list(new.notes))


def _measure(
    reference: Reference, new: Sequences | Features, threads: int | None
) -> Callable[[list[int]], Dissimilarity]:
    """The run's dissimilarity among some items, of which the new follow the known."""
    facts, known = reference.facts, reference.sequences
    metric, basis = facts.method.metric, slice(len(facts.ids))
    if isinstance(new, Sequences):
        assert known is not None
        genomes = joined(known, new)
        kmer = facts.settings.get("kmer") or usual_kmer(max(map(len, known.residues)))
        return lambda some: sequence_dissimilarity(
            genomes.take(some), metric, kmer=kmer, threads=threads
        )
    # A new item may have the name of a known one.
    ids = (*(f"\0{name}" for name in facts.ids), *new.ids)
    table = Features(ids, new.columns, np.vstack([reference.values, new.values]))
    steps = {name: facts.settings[name] for name in _PREPARATION if name in facts.settings}
    table = prepare_features(table, **steps, basis=basis)
    table = apply_preparation(table, facts.method.preparation, basis)
    if metric == "aitchison":
        # It would learn what a zero stands for from whichever rows it is given.
        table = replace(table, values=2 ** logs(table, basis).values)
    return lambda some: feature_dissimilarity(table.take(some), metric, threads=threads)


def _by_identity(facts: Facts, known: Sequences, new: Sequences) -> list[int]:
    """The cluster of a representative that each sequence matches at the run's identity."""
    level = facts.levels[facts.headline]
    item_of = {name: item for item, name in enumerate(facts.ids)}
    leaders = np.array([item_of[name] for name in level.representatives.values()], dtype=np.int64)
    search = Leaders(joined(known, new), len(known), facts.settings["identity"])
    copied = {row: item for item, row in enumerate(known.residues)}
    found = (
        copied[row] if row in copied else search.among(leaders, item)
        for item, row in enumerate(new.residues, len(known))
    )
    return [UNASSIGNED if item == NO_LEADER else level.clusters[item] for item in found]
