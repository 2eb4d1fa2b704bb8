"""What single-cell clustering finds."""

from dataclasses import dataclass

from dendrolab.cells.components import Components
from dendrolab.cells.counts import Counts
from dendrolab.cells.markers import Marker
from dendrolab.cells.stability import Clustering
from dendrolab.cells.variable_genes import Selection
from dendrolab.core.arrays import Floats
from dendrolab.core.dataset import Labels
from dendrolab.core.partition import Partition
from dendrolab.core.steps import Pending
from dendrolab.validate.agreement import agreement_with_labels


@dataclass(frozen=True, eq=False, repr=False)
class CellsAnalysis:
    """`best` is the recommended one of `clusterings`, and `markers` are its clusters'."""

    name: str
    counts: Counts
    selection: Selection
    components: Components
    clusterings: list[Clustering]
    best: Clustering
    markers: list[Marker]
    tsne: Pending[Floats]
    drawings: dict[str, Pending[bytes]]
    labels: Labels
    notes: tuple[str, ...]

    def partition(self, clustering: Clustering) -> Partition:
        """The clusters as users see them, numbered from 1."""
        return Partition(self.counts.cells.ids, clustering.clusters + 1)

    def agreement(self, clustering: Clustering) -> dict[str, float]:
        """The scores against the labels, which play no other part."""
        return agreement_with_labels(self.partition(clustering), self.labels)
