"""The answer's partitions, with each cluster summed up for the tables and the page."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import nan

import numpy as np

from dendrolab.core.dataset import Dataset
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.core.results import Analysis, Grouping
from dendrolab.core.sequences import Sequences
from dendrolab.report.palette import cluster_colour
from dendrolab.sweep.report.vocabulary import NAMING_SHARE, Vocabulary, plain_description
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
    """`members` index the data set. `labels` has an entry per column of labels."""

    number: int
    members: list[int]
    support: float
    diameter: float
    representative: str
    name: str
    words: str
    labels: dict[str, Tally]

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def colour(self) -> str:
        return cluster_colour(self.number)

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

    @property
    def partition(self) -> Partition:
        return self.grouping.partition

    @property
    def unassigned(self) -> int:
        return self.partition.unassigned


def descriptions_of(dataset: Dataset) -> list[str]:
    """Each item's description without its database fields; empty text where there is none."""
    data = dataset.data
    if isinstance(data, Sequences) and data.descriptions:
        return [plain_description(description) for description in data.descriptions]
    return [""] * len(data)


def describe_levels(analysis: Analysis, descriptions: list[str]) -> dict[str, Level]:
    """The coarse, medium and fine levels by name, and the requested cut if there is one."""
    answer = analysis.answer
    vocabulary = Vocabulary(answer.tree.ids, descriptions)
    return {
        name: Level(
            name,
            grouping,
            _describe_clusters(analysis, grouping, vocabulary),
            agreement_with_labels(grouping.partition, analysis.dataset.labels),
        )
        for name, grouping in answer.groupings.items()
    }


def _describe_clusters(
    analysis: Analysis, grouping: Grouping, vocabulary: Vocabulary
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
        clusters.append(
            Cluster(number, members, support, diameter, representative, name, words, labels)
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
