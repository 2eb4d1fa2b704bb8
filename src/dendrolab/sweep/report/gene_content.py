"""For a pool: which files have which families, and a tree of the files by what they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import pdist

from dendrolab.cluster.agglomerative import hclust
from dendrolab.core.arrays import Ints, Mask
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis
from dendrolab.core.tree import Tree
from dendrolab.io.newick import newick_file
from dendrolab.io.tables import tsv_rows
from dendrolab.report.dendrogram import plain_dendrogram


@dataclass(frozen=True, eq=False, repr=False)
class GeneContent:
    """`counts` has a row per headline cluster and a column per source."""

    sources: tuple[str, ...]
    families: list[int]
    counts: Ints
    unassigned: Ints

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        """Core and accessory families are all of them; the other two kinds lie within those."""
        present = (self.counts > 0).sum(axis=1)
        is_core = present == len(self.sources)
        return {
            "Core": is_core,
            "Single-copy": (self.counts == 1).all(axis=1),
            "Accessory": ~is_core,
            "Private": ~is_core & (present == 1),
        }

    @property
    def totals(self) -> dict[str, int]:
        return {kind: int(chosen.sum()) for kind, chosen in self.kinds.items()}

    @property
    def rows(self) -> list[dict[str, object]]:
        present = self.counts > 0
        columns = {
            "Sequences": self.counts.sum(axis=0) + self.unassigned,
            "In no family": self.unassigned,
            "Families": present.sum(axis=0),
            "Accessory": present[self.kinds["Accessory"]].sum(axis=0),
            "Private": present[self.kinds["Private"]].sum(axis=0),
        }
        return [
            {"File": source, **{title: int(column[at]) for title, column in columns.items()}}
            for at, source in enumerate(self.sources)
        ]

    @cached_property
    def tree(self) -> Tree | None:
        """Average linkage on the Jaccard distance between the sources' sets of families."""
        if len(self.sources) < 2 or not self.families:
            return None
        return hclust(Dissimilarity(self.sources, pdist(self.counts.T > 0, "jaccard")), "average")

    @cached_property
    def picture(self) -> bytes | None:
        title, axis = "The files by the families that they share", "Jaccard distance"
        return plain_dendrogram(self.tree, title=title, axis=axis) if self.tree else None

    def files(self) -> Files:
        body = zip(self.families, self.counts.tolist(), strict=True)
        rows: list[list[object]] = [["cluster", *self.sources]]
        rows += ([family, *counts] for family, counts in body)
        files = {"counts.tsv": tsv_rows(rows)}
        if self.tree and self.picture:
            files["sources.nwk"] = newick_file(self.tree)
            files["plots/sources.svg"] = self.picture
        return files


def gene_content(analysis: Analysis) -> GeneContent | None:
    """None unless the data set is a pool."""
    source_of = analysis.dataset.sources
    return count_families(analysis.answer.headline.partition, source_of) if source_of else None


def count_families(partition: Partition, source_of: dict[str, str]) -> GeneContent:
    sources, columns = np.unique([source_of[name] for name in partition.ids], return_inverse=True)
    rows = np.searchsorted([UNASSIGNED, *partition.numbers], partition.clusters)
    counts = np.zeros((1 + partition.k, len(sources)), dtype=np.int64)
    np.add.at(counts, (rows, columns), 1)
    return GeneContent(tuple(sources.tolist()), partition.numbers, counts[1:], counts[0])
