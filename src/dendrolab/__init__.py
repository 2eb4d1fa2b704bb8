"""Find the groups in sequences, samples or cells.

The names here need no service, and load on first use so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dendrolab.align.all_pairs import align_all
    from dendrolab.cells.library import cluster_cells
    from dendrolab.cluster.agglomerative import agnes, hclust
    from dendrolab.cluster.divisive import diana
    from dendrolab.core.dissimilarity import Dissimilarity
    from dendrolab.core.partition import Partition
    from dendrolab.core.sequences import Sequences
    from dendrolab.core.tree import Tree
    from dendrolab.io.fasta import read_fasta
    from dendrolab.taxonomy.library import classify

__all__ = [
    "Dissimilarity",
    "Partition",
    "Sequences",
    "Tree",
    "agnes",
    "align_all",
    "classify",
    "cluster_cells",
    "diana",
    "hclust",
    "read_fasta",
]

_HOMES = {
    "Dissimilarity": "core.dissimilarity",
    "Partition": "core.partition",
    "Sequences": "core.sequences",
    "Tree": "core.tree",
    "agnes": "cluster.agglomerative",
    "align_all": "align.all_pairs",
    "classify": "taxonomy.library",
    "cluster_cells": "cells.library",
    "diana": "cluster.divisive",
    "hclust": "cluster.agglomerative",
    "read_fasta": "io.fasta",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dendrolab' has no attribute {name!r}")
    return getattr(import_module(f"dendrolab.{_HOMES[name]}"), name)
