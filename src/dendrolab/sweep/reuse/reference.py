"""What a result folder keeps in `model/`, so that `assign` and `export` need nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dataset import Kind, Labels, kind_of
from dendrolab.core.features import Features
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis, Method
from dendrolab.core.sequences import Sequences
from dendrolab.distance.nearest import nearest_neighbours
from dendrolab.distance.registry import SCORE_METRICS
from dendrolab.errors import InputError

FACTS, ARRAYS = "model/facts.json", "model/arrays.npz"
NEIGHBOURS = 10


class Level(BaseModel):
    """`clusters` has a number for each item; the others are by that number."""

    clusters: list[int]
    representatives: dict[int, str]
    names: dict[int, str]


class Facts(BaseModel):
    format: Literal[1] = 1
    name: str
    kind: Kind
    method: Method
    settings: dict[str, Any]
    headline: str
    ids: list[str]
    levels: dict[str, Level]
    labels: Labels
    sources: dict[str, str]
    was_aligned: bool
    residues: list[str] = []
    descriptions: list[str] = []
    columns: list[str] = []


@dataclass(frozen=True, eq=False, repr=False)
class Reference:
    """`support` is each item's, in the headline. `values` are a table's, before any preparation.

    `measured` are the items whose distances the run measured, and `neighbours` and `distances`
    have a row for each of those.
    """

    facts: Facts
    support: Floats
    measured: Ints
    neighbours: Ints
    distances: Floats
    values: Floats

    @property
    def sequences(self) -> Sequences | None:
        facts = self.facts
        if facts.kind != "protein" and facts.kind != "dna":
            return None
        return Sequences(
            tuple(facts.ids), tuple(facts.residues), facts.kind, tuple(facts.descriptions)
        )

    def clusters(self, level: str) -> Ints:
        return np.array(self.facts.levels[level].clusters)

    def files(self) -> Files:
        arrays = BytesIO()
        np.savez(arrays, **{name: array for name, array in vars(self).items() if name != "facts"})
        return {FACTS: self.facts.model_dump_json().encode(), ARRAYS: arrays.getvalue()}


def reference_of(analysis: Analysis, names: Mapping[str, dict[int, str]]) -> Reference:
    """`names` are the clusters', by level."""
    answer, dataset, data = analysis.answer, analysis.dataset, analysis.dataset.data
    levels = {
        name: Level(
            clusters=grouping.partition.clusters.tolist(),
            representatives=grouping.representatives,
            names=names.get(name, {}),
        )
        for name, grouping in answer.groupings.items()
    }
    facts = Facts(
        name=dataset.name,
        kind=kind_of(data),
        method=answer.method,
        settings=analysis.settings,
        headline=answer.headline_level,
        ids=list(data.ids),
        levels=levels,
        labels={level: dict(sorted(one.items())) for level, one in dataset.labels.items()},
        sources=dict(sorted(dataset.sources.items())),
        was_aligned=any(fit.method.metric in SCORE_METRICS for fit in analysis.fits),
    )
    item_of = {name: item for item, name in enumerate(data.ids)}
    measured = np.array([item_of[name] for name in analysis.dissimilarity.ids])
    found, distances = nearest_neighbours(analysis.dissimilarity, NEIGHBOURS)
    support = answer.headline.item_support
    reference = Reference(facts, support, measured, measured[found], distances, np.empty(0))
    if isinstance(data, Sequences):
        facts.residues, facts.descriptions = list(data.residues), list(data.descriptions)
    elif isinstance(table := analysis.unprepared or data, Features):
        facts.columns = list(table.columns)
        return replace(reference, values=table.values)
    return reference


def read_reference(folder: Path) -> Reference:
    if not (folder / FACTS).is_file():
        raise InputError(f"{folder}: {_why_not_a_result(folder)}")
    try:
        facts = Facts.model_validate_json((folder / FACTS).read_bytes())
        with (folder / ARRAYS).open("rb") as handle:
            return Reference(facts, **np.load(handle, allow_pickle=False))
    except (ValueError, TypeError, EOFError, BadZipFile, FileNotFoundError):
        raise InputError(
            f"{folder}: model/ is damaged or from a later version; repeat the run"
        ) from None


def _why_not_a_result(folder: Path) -> str:
    if (folder / "clusters.tsv").is_file():
        return "this result has no model/, as those of version 0.1 do not; repeat the run"
    if inner := sorted(folder.glob(f"*/{FACTS}")):
        return f"name one data set's folder, such as {inner[0].parent.parent}"
    return "this is not a result folder of `dendrolab run`, such as results/NAME"
