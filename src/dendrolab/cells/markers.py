"""Which genes tell clusters apart, and the cell types that they suggest.

The clusters were found in the same values, so a p-value would overstate the evidence: genes are
ranked by effect, and none is given.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.cells.expression import Expression, cluster_sums, with_data
from dendrolab.core.arrays import Floats, Ints

_LEAST_EFFECT_OF_A_TYPE = 0.3
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class Profiles:
    """A row for each of the counts' rows `genes`, and a column per cluster.

    `effect` is Cohen's d against all other cells, on the log values whose `mean` is given.
    `inside` and `outside` are the shares of cells that have the gene.
    """

    genes: Ints
    mean: Floats
    effect: Floats
    log2_fold: Floats
    inside: Floats
    outside: Floats

    def markers(self, cluster: int, most: int = 25) -> Ints:
        """The rows that are highest in a cluster, those at least doubled first.

        Genes that every cell has plenty of, as ribosomal ones, have large effects at small folds,
        so they must be raised fourfold.
        """
        effect = self.effect[:, cluster]
        least_fold = np.where(self.outside[:, cluster] > _NEARLY_ALL, 2, 1)
        is_weak = (self.log2_fold[:, cluster] < least_fold) | (effect < effect.max() / 3)
        order = np.lexsort((-effect, is_weak))
        return order[effect[order] > 0][:most]

    def suggested_types(self, types: Mapping[str, Sequence[int]]) -> list[str]:
        """For each cluster, the type whose genes are most raised in it, or "" if none's are.

        A gene counts in full only where it is highest: killer T cells have much NKG7, but NK cells
        have more.
        """
        highest = np.maximum(self.mean.max(axis=1, keepdims=True), 1e-9)
        evidence = np.minimum(self.effect, 1) * self.mean / highest
        clusters = self.effect.shape[1]
        scores = {"": np.full(clusters, _LEAST_EFFECT_OF_A_TYPE)}
        for name, genes in types.items():
            if (rows := np.isin(self.genes, genes)).any():
                scores[name] = evidence[rows].mean(axis=0)
        return [list(scores)[best] for best in np.argmax(list(scores.values()), axis=0)]


def find_markers(expression: Expression, clusters: Ints) -> Profiles:
    """Each gene in each of the clusters 0, 1, ..., against the other cells."""
    values, sizes = expression.values, np.bincount(clusters)
    others = np.maximum(len(clusters) - sizes, 1)

    def own_and_rest(data: Floats) -> tuple[Floats, Floats]:
        sums = cluster_sums(with_data(values, data), clusters)
        return sums / sizes, (sums.sum(axis=1, keepdims=True) - sums) / others

    mean, mean_rest = own_and_rest(values.data)
    square, square_rest = own_and_rest(values.data**2)
    inside, outside = own_and_rest(np.sign(values.data))
    level, level_rest = own_and_rest(expression.unlogged().data)
    variance = np.maximum((square - mean**2 + square_rest - mean_rest**2) / 2, 1e-6)
    effect = (mean - mean_rest) / np.sqrt(variance) * (len(sizes) > 1)
    effect[expression.spikes] = 0
    # One cell's worth is added, so that a gene absent elsewhere has a finite fold.
    fold = np.log2((level + 1 / sizes) / (level_rest + 1 / others))
    return Profiles(expression.genes, mean, effect, fold, inside, outside)
