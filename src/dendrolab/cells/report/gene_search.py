"""Every gene's values, packed for the page's search box."""

import zlib
from base64 import b64encode

import numpy as np

from dendrolab.cells.analysis import CellsAnalysis

# These keep the page under about 15 MB. A cell's position must also fit in two bytes.
_MOST_VALUES, _MOST_CELLS = 6_000_000, 20_000
_FEWEST_PER_CLUSTER = 30


def search_data(analysis: CellsAnalysis, names: list[str]) -> dict[str, object]:
    """The map has a sample of a large set's cells, and the clusters' figures are of all cells.

    `gene_search.js` unpacks the arrays in the same order.
    """
    values, profiles, counts = analysis.expression.values, analysis.profiles, analysis.counts
    shown = _shown_cells(analysis)
    if len(shown) < values.shape[1]:
        values = values[:, shown]
    highest = np.maximum(values.max(axis=1).toarray(), 1e-9)
    levels = np.ceil(values.data * np.repeat(15 / highest, np.diff(values.indptr)) - 1e-4)
    # Steps between cells are small numbers, which compress well; they wrap round at a new gene.
    steps = np.diff(values.indices, prepend=0).astype("<u2").view(np.uint8)
    arrays = (
        values.indptr.astype("<u4"),
        highest.astype("<f4"),
        profiles.mean.astype("<f4"),
        analysis.tsne.result()[shown].astype("<f4"),
        np.rint(100 * profiles.inside).astype(np.uint8),
        steps[0::2],
        steps[1::2],
        levels.astype(np.uint8),
    )
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    packed = b"".join(packer.compress(one.tobytes()) for one in arrays) + packer.flush()
    symbols, ids = (
        [each[gene] for gene in profiles.genes] for each in (counts.symbols, counts.genes.ids)
    )
    return {
        "symbols": symbols,
        "ids": ids if ids != symbols else [],
        "clusters": names,
        "cells": len(shown),
        "allCells": len(counts.cells),
        "first": int(next(iter(profiles.markers(0)), 0)),
        "arrays": b64encode(packed).decode(),
    }


def _shown_cells(analysis: CellsAnalysis) -> np.ndarray:
    clusters = analysis.best.clusters
    share = min(_MOST_VALUES / analysis.expression.values.nnz, _MOST_CELLS / len(clusters))
    chances = np.maximum(share, _FEWEST_PER_CLUSTER / np.bincount(clusters))[clusters]
    return np.flatnonzero(np.random.default_rng(0).random(len(clusters)) < chances)
