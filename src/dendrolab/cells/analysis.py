"""What single-cell clustering finds."""

from dataclasses import dataclass

from dendrolab.cells.batches import Embedding
from dendrolab.cells.components import Components
from dendrolab.cells.counts import Counts
from dendrolab.cells.expression import Expression
from dendrolab.cells.markers import Profiles
from dendrolab.cells.quality import Quality
from dendrolab.cells.settings import CellsSettings
from dendrolab.cells.sweep import Clustering
from dendrolab.cells.variable_genes import Selection
from dendrolab.core.arrays import Floats
from dendrolab.core.dataset import Labels
from dendrolab.core.partition import Partition
from dendrolab.core.steps import Pending
from dendrolab.validate.agreement import agreement_with_labels


@dataclass(frozen=True, eq=False, repr=False)
class CellsAnalysis:
    """`quality` has every barcode, and all else only the cells that were kept.

    `best` is the recommended one of `clusterings`; `profiles` and the suggested `types` are its
    clusters'. `embeddings` are by whether they are corrected. What only pictures need is pending.
    """

    name: str
    settings: CellsSettings
    quality: Quality
    counts: Counts
    expression: Expression
    selection: Selection
    components: Components
    doublet_scores: Floats | None
    embeddings: dict[bool, Embedding]
    clusterings: list[Clustering]
    best: Clustering
    profiles: Profiles
    types: list[str] | None
    silhouettes: Pending[Floats]
    tsne: Pending[Floats]
    drawings: dict[str, Pending[bytes]]
    labels: Labels
    notes: tuple[str, ...]

    @property
    def points(self) -> Floats:
        """The coordinates that the recommended clusters were found in."""
        return self.embeddings[self.best.corrected].points

    def partition(self, clustering: Clustering) -> Partition:
        """The kept cells' clusters as users see them, numbered from 1."""
        return Partition(self.counts.cells.ids, clustering.clusters + 1)

    def agreement(self, clustering: Clustering) -> dict[str, float]:
        """The kept cells' scores against the labels, which play no other part."""
        return agreement_with_labels(self.partition(clustering), self.labels)
