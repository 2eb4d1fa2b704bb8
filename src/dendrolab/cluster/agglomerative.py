"""Agglomerative trees, equal to those of R's `hclust` and `agnes`, ties included."""

from numpy.typing import ArrayLike

from dendrolab.cluster.merging import merge_all
from dendrolab.cluster.registry import linkage_name
from dendrolab.core.dissimilarity import Dissimilarity, as_dissimilarity
from dendrolab.core.tree import Tree


def hclust(d: Dissimilarity | ArrayLike, linkage: str = "complete") -> Tree:
    """Merge the closest clusters until one is left; among tied pairs, take the first.

    `d` is a `Dissimilarity` or a condensed array, and is not changed. `linkage` is "ward.D2" (or
    "ward"), "complete", "single", "average" or "weighted". Time is about quadratic, and memory is
    8 bytes a pair.

    >>> hclust([1, 2, 3], "average").newick()
    '(3:1.25,(1:0.5,2:0.5):0.75);'
    """
    return _build(d, linkage, agnes=False)


def agnes(d: Dissimilarity | ArrayLike, linkage: str = "average") -> Tree:
    """As `hclust`, but among tied pairs take the last."""
    return _build(d, linkage, agnes=True)


def _build(source: Dissimilarity | ArrayLike, linkage: str, *, agnes: bool) -> Tree:
    d = as_dissimilarity(source)
    return Tree.from_merges(d.ids, *merge_all(d.values, len(d), linkage_name(linkage), agnes=agnes))
