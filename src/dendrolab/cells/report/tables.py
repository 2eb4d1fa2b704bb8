"""The tables of single-cell clustering."""

from collections.abc import Iterable

import numpy as np

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.counts import Annotations
from dendrolab.cells.stability import Clustering
from dendrolab.core.arrays import Floats
from dendrolab.core.record import Files
from dendrolab.io.tables import tsv

Row = dict[str, object]

_LISTED_MARKERS = 8


def table_files(analysis: CellsAnalysis) -> Files:
    """Every table that goes in the results folder."""
    counts, selection = analysis.counts, analysis.selection
    used = np.full(len(counts.genes), "FALSE")
    used[selection.genes[selection.chosen]] = "TRUE"
    runs = {run.name: (run.clusters + 1).tolist() for run in analysis.clusterings}
    return {
        "cells.tsv": _completed(counts.cells, "cell", "Clusters", runs[analysis.best.name]),
        "genes.tsv": _completed(counts.genes, "gene", "Used.for.analysis", used.tolist()),
        "markers.tsv": _markers(analysis),
        "components.tsv": _components(analysis),
        "embedding.tsv": _embedding(analysis),
        "sweep.tsv": tsv(sweep_rows(analysis)),
        "sweep_clusters.tsv": tsv({"cell": counts.cells.ids, **runs}),
    } | _variability(analysis)


def _completed(table: Annotations, what: str, added: str, values: Iterable[object]) -> bytes:
    heading = table.heading or what
    while heading in table.columns:
        heading += "_id"
    columns: dict[str, Iterable[object]] = {heading: table.ids, **table.columns, added: values}
    return tsv(columns)


def _short(values: Floats) -> list[str]:
    return [f"{value:.7g}" for value in values.tolist()]


def _markers(analysis: CellsAnalysis) -> bytes:
    markers, counts, symbols = analysis.markers, analysis.counts, analysis.counts.symbols
    columns: dict[str, Iterable[object]] = {
        "cluster": [marker.cluster + 1 for marker in markers],
        "gene": [counts.genes.ids[marker.gene] for marker in markers],
        "symbol": [symbols[marker.gene] for marker in markers],
    }
    for name in ("effect", "log2_fold", "inside", "outside"):
        columns[name] = [round(getattr(marker, name), 3) for marker in markers]
    return tsv(columns)


def _components(analysis: CellsAnalysis) -> bytes:
    components = analysis.components
    numbers = range(1, len(components.deviations) + 1)
    kept = components.kept.shape[1]
    return tsv(
        {
            "pc": numbers,
            "stdev": _short(components.deviations),
            "genes_significant": components.significant_genes.tolist(),
            "jackstraw_p": _short(components.p_values),
            "kept": [str(number <= kept).upper() for number in numbers],
        }
    )


def _embedding(analysis: CellsAnalysis) -> bytes:
    columns = {"cell": analysis.counts.cells.ids, "silhouette": analysis.best.silhouettes.round(6)}
    axes = {"tSNE": analysis.tsne.result(), "PC": analysis.components.kept}
    return tsv(
        columns
        | {
            f"{name}_{number}": _short(axis)
            for name, points in axes.items()
            for number, axis in enumerate(points.T, 1)
        }
    )


def _variability(analysis: CellsAnalysis) -> Files:
    found = analysis.selection.variability
    if not found:
        return {}
    spread, excess = ("total", "bio") if found.method == "scran" else ("dispersion", "z")
    table = {
        "gene": [analysis.counts.genes.ids[gene] for gene in analysis.selection.genes],
        "mean": _short(found.mean),
        spread: _short(found.spread),
        excess: _short(found.excess),
    }
    if found.method == "scran":
        table["tech"] = _short(found.spread - found.excess)
    return {"variability.tsv": tsv(table)}


def measures(analysis: CellsAnalysis, run: Clustering) -> dict[str, float]:
    """The numbers by which clusterings are compared."""
    return {
        "clusters": run.count,
        "stability": run.stability,
        "separating_genes": np.nan if run.separating_genes is None else run.separating_genes,
        "silhouette": float(run.silhouettes.mean()),
        "modularity": run.modularity,
        "edges": run.edges,
    } | analysis.agreement(run)


def sweep_rows(analysis: CellsAnalysis) -> list[Row]:
    """A row per clustering."""
    return [
        {
            "algorithm": run.algorithm,
            "k": run.k,
            "resolution": run.resolution,
            "refined": str(run.refined).upper(),
            **measures(analysis, run),
            "recommended": str(run is analysis.best).upper(),
        }
        for run in analysis.clusterings
    ]


def cluster_rows(analysis: CellsAnalysis) -> list[Row]:
    """A row per recommended cluster, with its strongest markers."""
    best = analysis.best
    names: list[list[str]] = [[] for _ in range(best.count)]
    for marker in analysis.markers:
        names[marker.cluster].append(analysis.counts.symbols[marker.gene])
    return [
        {
            "Cluster": cluster + 1,
            "Cells": size,
            "Stability": float(best.recovery[cluster]),
            "Silhouette": float(best.silhouettes[best.clusters == cluster].mean()),
            "Markers": ", ".join(names[cluster][:_LISTED_MARKERS]),
        }
        for cluster, size in enumerate(np.bincount(best.clusters).tolist())
    ]
