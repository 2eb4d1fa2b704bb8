"""What the study published: its hit tables, and the figures that ours are checked against."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.arrays import Floats
from dendrolab.core.dataset import Dataset
from dendrolab.core.hits import Hits
from dendrolab.core.tree import Tree
from dendrolab.io import catalogue
from dendrolab.io.hits import read_hits
from dendrolab.io.matrix import read_square
from dendrolab.io.newick import read_newick
from dendrolab.io.tables import read_table
from dendrolab.sweep.readers.inputs import read_dataset

HitRow = tuple[str, str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Published:
    """One data set of `study.toml`, with its files read. `trees` are hclust's, by linkage."""

    dataset: Dataset
    title: str
    hits: Hits
    matrix_ids: tuple[str, ...]
    matrix: Floats
    trees: dict[str, Tree]
    k: int
    coefficients: dict[str, float]
    hit_excerpt: list[HitRow]
    matrix_excerpt: list[list[float]]


def read_published() -> list[Published]:
    """The three data sets. One message names every file that cannot be had."""
    sets = tomllib.loads((catalogue.PACKAGE_DATA / "study.toml").read_text(encoding="utf-8"))
    files = [file for name, facts in sets.items() for file in _files(name, facts)]
    paths = dict(zip(files, catalogue.fetch(*files), strict=True))
    return [_read(name, facts, paths) for name, facts in sets.items()]


def _files(name: str, facts: dict[str, Any]) -> list[str]:
    trees = map(facts["trees"].format, DEFAULT_LINKAGES)
    return [*catalogue.entry(name).files, facts["hits"], facts["matrix"], *trees]


def _read(name: str, facts: dict[str, Any], paths: dict[str, Path]) -> Published:
    ids, matrix = read_square(read_table(paths[facts["matrix"]]))
    return Published(
        dataset=read_dataset(name, catalogued=True),
        title=facts["title"],
        hits=read_hits(paths[facts["hits"]]),
        matrix_ids=ids,
        matrix=matrix,
        trees={
            linkage: read_newick(paths[facts["trees"].format(linkage)].read_text(encoding="utf-8"))
            for linkage in DEFAULT_LINKAGES
        },
        k=facts["k"],
        coefficients=facts["coefficients"],
        hit_excerpt=list(map(tuple, facts.get("hit_excerpt", []))),
        matrix_excerpt=facts.get("matrix_excerpt", []),
    )
