"""What a sweep finds: a fit per method, and one answer."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.dataset import Dataset
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.partition import Partition
from dendrolab.core.tree import Tree

LEVELS = ("coarse", "medium", "fine")
REMOTE = "remote"
"""A further level, above coarse, that a language model adds."""

NO_LINKAGE = AS_GIVEN = "none"


class Space(NamedTuple):
    """A way to measure distances: how a table is prepared, and the metric."""

    preparation: str
    metric: str

    @property
    def name(self) -> str:
        return self.metric if self.preparation == AS_GIVEN else "_".join(self)


@dataclass(frozen=True)
class Method:
    metric: str
    algorithm: str
    linkage: str = NO_LINKAGE
    preparation: str = AS_GIVEN

    @property
    def space(self) -> str:
        return Space(self.preparation, self.metric).name

    @property
    def name(self) -> str:
        parts = (self.space, self.algorithm, self.linkage)
        return "_".join(part for part in parts if part != NO_LINKAGE)

    @property
    def up_to_ties(self) -> "Method":
        """The same for hclust and agnes, which differ only in how they break ties."""
        return replace(self, algorithm=self.algorithm.replace("agnes", "hclust"))


@dataclass(frozen=True, eq=False, repr=False)
class Curves:
    """One value per entry of `k` (1, 2, ...), NaN where undefined, and the k that each picks."""

    k: Ints
    wss: Floats
    silhouette: Floats
    log_w: Floats
    gap: Floats
    gap_se: Floats
    k_elbow: int
    k_silhouette: int
    k_gap: int
    gap_embedding: str


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """One method's result. k-means and k-medoids have no tree, coefficient or cophenetic (NaN).

    `partition` is the cut that was asked for, or else the silhouette's. `silhouettes` has a value
    per item and `diameters` one per cluster of that partition. Without a tree, `flat` holds the
    clusters for each k.
    """

    method: Method
    tree: Tree | None
    partition: Partition
    curves: Curves
    coefficient: float
    cophenetic: float
    silhouettes: Floats
    diameters: Floats
    cut_is_tied: bool = False
    flat: dict[int, Ints] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Grouping:
    """A partition, with the support of each item and the support and medoid of each cluster."""

    partition: Partition
    item_support: Floats
    cluster_support: dict[int, float]
    representatives: dict[int, str]


@dataclass(frozen=True, eq=False, repr=False)
class Vote:
    """How far the jurors agree at each of `ks`, and each one's clusters at the `k` that won."""

    ks: Ints
    agreement: Floats
    k: int
    ballots: dict[Method, Ints]


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """The recommendation: nested `levels` and the `headline`, drawn on `tree`.

    `headline_level` is one of `levels`, or "requested" for a cut that the user chose.
    `node_support` has a value per merge of `tree`, NaN where none was measured. `unrelated` marks
    the sequences with no significant relative. `method` has the highest of `selection_scores`.
    `cuts` holds a grouping for each k, if several were requested.
    """

    method: Method
    reason: str
    has_groups: bool
    headline: Grouping
    headline_level: str
    levels: dict[str, Grouping]
    tree: Tree
    node_support: Floats
    unrelated: Mask
    selection_scores: dict[Method, float] = field(default_factory=dict)
    vote: Vote | None = None
    cuts: dict[str, Grouping] = field(default_factory=dict)

    @property
    def groupings(self) -> dict[str, Grouping]:
        """The three levels, and any requested cuts."""
        return {**self.levels, **self.cuts, self.headline_level: self.headline}


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """All that is known of one data set.

    `answer` covers every item, in the data set's order. For a very large set, `fits` and
    `dissimilarity` (the recommended method's) cover its representatives only: match by `ids`.
    `agreement` holds the adjusted Rand index between each two fits' partitions. `settings`
    holds the seed, and the options that differ from their defaults. `unprepared` is a feature
    table as it was read.
    """

    dataset: Dataset
    fits: tuple[Fit, ...]
    answer: Answer
    dissimilarity: Dissimilarity
    agreement: Floats
    notes: tuple[str, ...] = field(default=())
    settings: dict[str, Any] = field(default_factory=dict)
    unprepared: Features | None = None
