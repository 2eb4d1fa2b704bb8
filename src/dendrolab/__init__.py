"""Find the groups in sequences, samples or cells.

The names here need no service, and load on first use so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dendrolab.align.all_pairs import align_all
    from dendrolab.cells.library import analyse_cells, cluster_cells
    from dendrolab.cells.result import Cells
    from dendrolab.cluster.library import agnes, diana, hclust
    from dendrolab.core.dissimilarity import Dissimilarity
    from dendrolab.core.partition import Partition
    from dendrolab.core.sequences import Sequences
    from dendrolab.core.tree import Tree
    from dendrolab.io.fasta import read_fasta
    from dendrolab.sweep.groups import Groups
    from dendrolab.sweep.library import find_groups
    from dendrolab.sweep.reuse.library import assign, export
    from dendrolab.taxonomy.library import Survey, classify, classify_samples
    from dendrolab.tracking.library import load_runs

__all__ = [
    "Cells",
    "Dissimilarity",
    "Groups",
    "Partition",
    "Sequences",
    "Survey",
    "Tree",
    "agnes",
    "align_all",
    "analyse_cells",
    "assign",
    "classify",
    "classify_samples",
    "cluster_cells",
    "diana",
    "export",
    "find_groups",
    "hclust",
    "load_runs",
    "read_fasta",
]

_HOMES = {
    "Dissimilarity": "core.dissimilarity",
    "Groups": "sweep.groups",
    "Partition": "core.partition",
    "Sequences": "core.sequences",
    "Survey": "taxonomy.library",
    "Tree": "core.tree",
    "agnes": "cluster.library",
    "align_all": "align.all_pairs",
    "assign": "sweep.reuse.library",
    "classify": "taxonomy.library",
    "analyse_cells": "cells.library",
    "Cells": "cells.result",
    "classify_samples": "taxonomy.library",
    "cluster_cells": "cells.library",
    "diana": "cluster.library",
    "export": "sweep.reuse.library",
    "find_groups": "sweep.library",
    "hclust": "cluster.library",
    "load_runs": "tracking.library",
    "read_fasta": "io.fasta",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dendrolab' has no attribute {name!r}")
    return getattr(import_module(f"dendrolab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
