"""Droplet-like counts from known populations, for tests and benchmarks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.io import mmwrite
from scipy.sparse import csr_array, vstack

from dendrolab.cells.counts import Annotations, Counts
from dendrolab.io.tables import tsv, tsv_rows

_BLOCK = 1000


def simulate_counts(
    sizes: Sequence[int], *, genes: int = 2000, depth: int = 2000, fold: float = 4, seed: int = 0
) -> Counts:
    """Negative binomial counts for populations of the given sizes, in a shuffled order.

    Each population raises a random 3% of the genes `fold` times. Cells have about `depth` counts,
    and their `population` column holds the truth.
    """
    random = np.random.default_rng(seed)
    raised = random.random((len(sizes), genes)) < 0.03
    profiles = random.lognormal(sigma=1.5, size=genes) * np.where(raised, fold, 1)
    profiles *= depth / profiles.sum(axis=1, keepdims=True)
    populations = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    blocks = []
    for first in range(0, len(populations), _BLOCK):
        means = profiles[populations[first : first + _BLOCK]]
        means *= random.lognormal(sigma=0.35, size=(len(means), 1))
        blocks.append(csr_array(random.negative_binomial(5, 5 / (5 + means)).astype(np.float32)))
    return Counts(
        vstack(blocks).T.tocsr(),
        Annotations(tuple(f"gene{number}" for number in range(genes))),
        Annotations(
            tuple(f"cell{number}" for number in range(len(populations))),
            {"population": tuple(f"type{number}" for number in populations)},
        ),
    )


def counts_of(rows, size_factors=None, **gene_columns):
    genes, cells = np.shape(rows)
    return Counts(
        csr_array(np.array(rows, dtype=np.float32)),
        Annotations(tuple(f"g{number}" for number in range(genes)), gene_columns),
        Annotations(tuple(f"c{number}" for number in range(cells))),
        size_factors,
    )


def in_batches(counts: Counts, design: Sequence[str]) -> list[Counts]:
    """Deal the cells out to samples, each with its own efficiency for every gene.

    `design` lists each sample's populations: `["01", "12"]` share only population 1.
    """
    random, samples = np.random.default_rng(0), []
    populations = [name.removeprefix("type") for name in counts.cells.columns["population"]]
    for number, present in enumerate(design):
        dealt = np.arange(len(populations)) % len(design) == number
        sample = counts.take(dealt & np.isin(populations, list(present)))
        efficiency = np.minimum(random.lognormal(-0.5, 0.5, (len(counts.genes), 1)), 1)
        thinned = random.binomial(sample.matrix.toarray().astype(int), efficiency)
        samples.append(replace(sample, matrix=csr_array(thinned, dtype=np.float32)))
    return samples


def write_tenx(counts: Counts, folder: Path) -> Path:
    """Save simulated counts as a 10x folder, with the truth in `labels.tsv`."""
    folder.mkdir(parents=True, exist_ok=True)
    mmwrite(folder / "matrix.mtx", counts.matrix.astype(np.int32), symmetry="general")
    (folder / "features.tsv").write_bytes(tsv_rows(zip(counts.genes.ids)))
    (folder / "barcodes.tsv").write_bytes(tsv_rows(zip(counts.cells.ids)))
    (folder / "labels.tsv").write_bytes(tsv({"cell": counts.cells.ids, **counts.cells.columns}))
    return folder


def simulate_tissue(seed: int, *, cells: int = 2000, genes: int = 3000) -> Counts:
    """Types of unequal size on a random family tree, as a tissue has them.

    Sister types differ little, each type's cells vary along a state of its own and along one that
    all share, types differ in depth, and a twentieth of each cell's RNA is free RNA from all.
    """
    random = np.random.default_rng(seed)

    def programme(share):
        return (random.random(genes) < share) * random.normal(0, 1.3, genes)

    types = [random.normal(0, 1.5, genes)]
    for _ in range(random.integers(3, 13)):
        parent, share = random.integers(len(types)), 10 ** random.uniform(-1.7, -0.8)
        types.append(types[parent] + programme(share))
        types[parent] = types[parent] + programme(share)
    shares = random.lognormal(0, 1.1, len(types))
    truth = random.choice(len(types), cells, p=shares / shares.sum())
    states = np.array([programme(0.05) * random.uniform(0, 0.6) for _ in types])
    logs = np.array(types)[truth] + states[truth] * random.normal(size=(cells, 1))
    profiles = np.exp(logs + np.outer(random.normal(0, 0.3, cells), programme(0.05)))
    profiles /= profiles.sum(axis=1, keepdims=True)
    depths = random.lognormal(random.uniform(7.3, 8.7), 0.35, len(types))[truth]
    depths *= random.lognormal(0, 0.4, cells)
    means = (0.95 * profiles + 0.05 * profiles.mean(axis=0)) * depths[:, None]
    counts = counts_of(random.negative_binomial(4, 4 / (4 + means)).T)
    names = tuple(f"type{number}" for number in truth)
    return replace(counts, cells=counts.cells.with_column("population", names))
