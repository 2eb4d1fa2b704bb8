"""The answer's partitions, with each cluster summed up for the tables and the page."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import nan

import numpy as np

from dendrolab.core.dataset import Dataset
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.core.results import Analysis, Grouping
from dendrolab.core.sequences import Sequences
from dendrolab.report.colouring import colour_together
from dendrolab.report.layout import lay_out
from dendrolab.report.strips import Strip, cluster_strip, label_strips
from dendrolab.sweep.report.likeness import typical_likeness
from dendrolab.sweep.report.names import Named, distinct_names
from dendrolab.sweep.report.vocabulary import (
    NAMING_SHARE,
    Vocabulary,
    Words,
    gene_in,
    plain_description,
    words_in,
)
from dendrolab.validate.agreement import agreement_with_labels
from dendrolab.validate.diameters import diameters


@dataclass(frozen=True)
class Tally:
    """The commonest label in a cluster, and how many of its labelled members have it."""

    label: str
    members: int
    labelled: int

    def __str__(self) -> str:
        return f"{self.label} ({self.members:,} of {self.labelled:,})" if self.labelled else ""


@dataclass(frozen=True, repr=False)
class Cluster:
    """`members` index the data set. `labels` has an entry per column of labels.

    `identity` and `coverage` are typical ones in per cent, for two or more sequences.
    """

    number: int
    members: list[int]
    support: float
    diameter: float
    representative: str
    name: str
    words: str
    labels: dict[str, Tally]
    colour: str
    identity: float = nan
    coverage: float = nan

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def caption(self) -> str:
        return f"Cluster {self.number}: {self.name}" if self.name else f"Cluster {self.number}"


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    """One partition: its `clusters`, the largest first, and its `scores` against the labels."""

    name: str
    grouping: Grouping
    clusters: list[Cluster]
    scores: dict[str, float]
    strip: Strip

    @property
    def names(self) -> dict[int, str]:
        return {cluster.number: cluster.name for cluster in self.clusters}

    @property
    def partition(self) -> Partition:
        return self.grouping.partition

    @property
    def unassigned(self) -> int:
        return self.partition.unassigned


def headers_of(dataset: Dataset) -> Sequence[str]:
    """Each item's whole description; empty text where there is none."""
    data = dataset.data
    return (
        data.descriptions if isinstance(data, Sequences) and data.descriptions else [""] * len(data)
    )


def descriptions_of(dataset: Dataset) -> list[str]:
    """Each item's description without its database fields."""
    return [header and plain_description(header) for header in headers_of(dataset)]


def answer_strips(analysis: Analysis) -> tuple[dict[str, Strip], list[Strip]]:
    """The strips of the levels, by name, and of the labels, in the colours of all its figures."""
    answer = analysis.answer
    groupings = {answer.headline_level: answer.headline} | answer.groupings
    levels, labels = colour_together(
        [cluster_strip(grouping.partition, name) for name, grouping in groupings.items()],
        label_strips(analysis.dataset.labels, answer.tree.ids),
        lay_out(answer.tree).order,
    )
    return {strip.name: strip for strip in levels}, labels


def describe_levels(
    analysis: Analysis, descriptions: list[str], threads: int | None = None
) -> dict[str, Level]:
    """The coarse, medium and fine levels by name, and the requested cut if there is one."""
    answer, dataset = analysis.answer, analysis.dataset
    vocabulary = Vocabulary(answer.tree.ids, descriptions)
    sources = _sources_of_names(dataset, vocabulary)
    strips, _ = answer_strips(analysis)
    levels = {}
    for name, grouping in answer.groupings.items():
        clusters = _describe_clusters(analysis, grouping, vocabulary, strips[name])
        clusters = [replace(one, name=_guide_name(dataset, one) or one.name) for one in clusters]
        named = [Named(one.name, one.members, one.representative) for one in clusters]
        renamed = zip(clusters, distinct_names(named, sources), strict=True)
        clusters = [replace(cluster, name=distinct) for cluster, distinct in renamed]
        scores = agreement_with_labels(grouping.partition, dataset.labels)
        levels[name] = Level(name, grouping, clusters, scores, strips[name])
    if isinstance(dataset.data, Sequences):
        _add_likeness(dataset.data, list(levels.values()), threads)
    return levels


def _guide_name(dataset: Dataset, cluster: Cluster) -> str:
    """The label that most of the cluster's guide items have."""
    if not dataset.guide:
        return ""
    tally = _commonest([dataset.data.ids[item] for item in cluster.members], dataset.guide)
    return tally.label if 2 * tally.members > tally.labelled else ""


def _sources_of_names(dataset: Dataset, vocabulary: Vocabulary) -> list[list[Words]]:
    """Each item's words: of its description, its gene, and each column of labels."""
    split = cache(words_in)
    genes = [split(header and gene_in(header)) for header in headers_of(dataset)]
    labels = [
        [{label_of[name]: label_of[name]} if name in label_of else {} for name in dataset.data.ids]
        for label_of in dataset.labels.values()
    ]
    # A label says more than a part of an identifier does.
    if vocabulary.is_described:
        return [vocabulary.items, genes, *labels]
    return [*labels, vocabulary.items]


def _add_likeness(sequences: Sequences, levels: list[Level], threads: int | None) -> None:
    item_of = {name: item for item, name in enumerate(sequences.ids)}
    groups = [(item_of[one.representative], one.members) for at in levels for one in at.clusters]
    measured = iter(typical_likeness(sequences, groups, threads))
    for level in levels:
        level.clusters[:] = [
            replace(cluster, identity=identity, coverage=coverage)
            for cluster, (identity, coverage) in zip(level.clusters, measured, strict=False)
        ]


def _describe_clusters(
    analysis: Analysis, grouping: Grouping, vocabulary: Vocabulary, strip: Strip
) -> list[Cluster]:
    ids = grouping.partition.ids
    members_of: dict[int, list[int]] = {}
    for item, number in enumerate(grouping.partition.clusters.tolist()):
        members_of.setdefault(number, []).append(item)
    members_of.pop(UNASSIGNED, None)
    diameter_of = _diameters(analysis, grouping.partition)
    clusters = []
    for number, members in members_of.items():
        labels = {
            column: _commonest([ids[item] for item in members], label_of)
            for column, label_of in analysis.dataset.labels.items()
        }
        name, words = vocabulary.describe(members)
        if not (name and vocabulary.is_described):
            name = _shared_label(labels.values(), len(members)) or name
        support, diameter = grouping.cluster_support.get(number, nan), diameter_of.get(number, nan)
        representative = grouping.representatives[number]
        colour = strip.colours[strip.codes[members[0]]]
        clusters.append(
            Cluster(number, members, support, diameter, representative, name, words, labels, colour)
        )
    return sorted(clusters, key=lambda cluster: (-cluster.size, cluster.number))


def _diameters(analysis: Analysis, partition: Partition) -> dict[int, float]:
    """Measured on the items that the dissimilarity covers."""
    number_of = dict(zip(partition.ids, partition.clusters.tolist(), strict=True))
    clusters = np.array([number_of[name] for name in analysis.dissimilarity.ids])
    widths = diameters(analysis.dissimilarity, clusters)
    return dict(zip(np.unique(clusters).tolist(), widths.tolist(), strict=True))


def _commonest(names: list[str], label_of: Mapping[str, str]) -> Tally:
    counts = Counter(label_of[name] for name in names if name in label_of)
    label, members = max(counts.items(), key=lambda entry: entry[1], default=("", 0))
    return Tally(label, members, counts.total())


def _shared_label(tallies: Iterable[Tally], size: int) -> str:
    """The last label that most members have, since columns tend to run from broad to narrow."""
    return ["", *(tally.label for tally in tallies if tally.members >= NAMING_SHARE * size)][-1]
