"""The tables of single-cell clustering."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.counts import SAMPLE, Annotations, making_way
from dendrolab.cells.doublets import LIKELY
from dendrolab.cells.quality import REASONS
from dendrolab.cells.sweep import Clustering
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.record import Files
from dendrolab.io.tables import cell_text

Row = dict[str, object]
Columns = dict[str, Any]
"""Text as sequences, and numbers and flags as arrays."""


def table_files(analysis: CellsAnalysis) -> Files:
    """Every table that goes in the results folder."""
    runs = {run.name: cluster_column(analysis, run) for run in analysis.clusterings}
    tables = {
        "cells.tsv": cell_table(analysis),
        "genes.tsv": gene_table(analysis),
        "markers.tsv": marker_table(analysis),
        "components.tsv": _components(analysis),
        "embedding.tsv": _embedding(analysis),
        "sweep.tsv": sweep_table(analysis),
        "sweep_clusters.tsv": {"cell": analysis.quality.barcodes.ids, **runs},
        "variability.tsv": _variability(analysis),
        "samples.tsv": _samples(analysis),
    }
    return {name: columns_file(table) for name, table in tables.items() if table}


def columns_file(table: Columns) -> bytes:
    """As R writes a table. A raw matrix has millions of rows, but few distinct values."""

    def texts(column: Any) -> list[str]:
        if isinstance(column, np.ndarray):
            values, places = np.unique(column, return_inverse=True)
            written = [
                str(one).upper() if isinstance(one, bool) else cell_text(one)
                for one in values.tolist()
            ]
            return list(np.array(written, dtype=object)[places])
        known = {value: cell_text(value) for value in set(column)}
        return list(map(known.__getitem__, column))

    rows = zip(*map(texts, table.values()), strict=True)
    return "\n".join(["\t".join(map(cell_text, table)), *map("\t".join, rows), ""]).encode()


def cluster_column(analysis: CellsAnalysis, run: Clustering) -> Ints:
    """Every barcode's cluster, and 0 for those set aside."""
    return analysis.quality.spread(run.clusters + 1)


def cell_table(analysis: CellsAnalysis) -> Columns:
    """A row per barcode. Unfiltered cells of one sample gain only the module's column."""
    quality, scores = analysis.quality, analysis.doublet_scores
    clusters = cluster_column(analysis, analysis.best)
    added: Columns = {}
    is_filtered, given = analysis.settings.filter_cells, quality.barcodes.columns
    if SAMPLE not in given and (is_filtered or quality.sample_names):
        names = quality.sample_names or (analysis.name,)
        added[SAMPLE] = [names[sample] for sample in quality.samples.tolist()]
    if analysis.types:
        types = ["", *analysis.types]
        added["Cell_type"] = [types[cluster] for cluster in clusters.tolist()]
    if is_filtered:
        added["Support"] = quality.spread(analysis.best.support, np.nan).round(3)
        added["Reason"] = [REASONS[verdict] for verdict in quality.verdicts.tolist()]
        added["Counts"] = np.rint(quality.totals).astype(int)
        added["Genes"] = quality.genes
        added["Mitochondrial"] = quality.mitochondrial.round(4)
    if scores is not None:
        added["Doublet"] = quality.spread(scores > LIKELY)
        added["Doublet_score"] = quality.spread(scores, np.nan).round(3)
    own = making_way(given, added) | {"Clusters": clusters}
    return _named(quality.barcodes, "cell", own | added)


def gene_table(analysis: CellsAnalysis) -> Columns:
    genes, selection = analysis.counts.genes, analysis.selection
    used = np.isin(np.arange(len(genes)), selection.genes[selection.chosen])
    return _named(genes, "gene", {**genes.columns, "Used.for.analysis": used})


def _named(table: Annotations, what: str, columns: Mapping[str, Any]) -> Columns:
    heading = table.heading or what
    while heading in columns:
        heading += "_id"
    return {heading: table.ids, **columns}


def _short(values: Floats) -> list[str]:
    return [f"{value:.7g}" for value in values.tolist()]


def marker_table(analysis: CellsAnalysis) -> Columns:
    profiles, counts = analysis.profiles, analysis.counts
    found = [profiles.markers(cluster) for cluster in range(analysis.best.count)]
    rows, clusters = np.concatenate(found), np.repeat(np.arange(len(found)), list(map(len, found)))
    return {
        "cluster": clusters + 1,
        "gene": [counts.genes.ids[gene] for gene in profiles.genes[rows]],
        "symbol": [counts.symbols[gene] for gene in profiles.genes[rows]],
    } | {
        name: getattr(profiles, name)[rows, clusters].round(3)
        for name in ("effect", "log2_fold", "inside", "outside")
    }


def _components(analysis: CellsAnalysis) -> Columns:
    components = analysis.components
    numbers = np.arange(len(components.deviations)) + 1
    return {
        "pc": numbers,
        "stdev": _short(components.deviations),
        "genes_significant": components.significant_genes,
        "jackstraw_p": _short(components.p_values),
        "kept": numbers <= components.kept.shape[1],
    }


def _embedding(analysis: CellsAnalysis) -> Columns:
    axes = {"tSNE": analysis.tsne.result(), "PC": analysis.points}
    return {
        "cell": analysis.counts.cells.ids,
        "silhouette": analysis.silhouettes.result().round(6),
    } | {
        f"{name}_{number}": axis.round(5)
        for name, points in axes.items()
        for number, axis in enumerate(points.T, 1)
    }


def _variability(analysis: CellsAnalysis) -> Columns:
    found = analysis.selection.variability
    if not found:
        return {}
    spread, excess = ("total", "bio") if found.method == "scran" else ("dispersion", "z")
    return {
        "gene": [analysis.counts.genes.ids[gene] for gene in analysis.selection.genes],
        "mean": _short(found.mean),
        spread: _short(found.spread),
        excess: _short(found.excess),
    } | ({"tech": _short(found.spread - found.excess)} if found.method == "scran" else {})


def cells_by_sample(analysis: CellsAnalysis) -> Ints:
    """The number of cells, with a row per cluster and a column per sample."""
    samples = analysis.counts.samples
    cells = np.zeros((analysis.best.count, samples.max() + 1), dtype=int)
    np.add.at(cells, (analysis.best.clusters, samples), 1)
    return cells


def _samples(analysis: CellsAnalysis) -> Columns:
    if len(names := analysis.counts.sample_names) < 2:
        return {}
    columns = dict(zip(names, cells_by_sample(analysis).T, strict=True))
    return {"cluster": np.arange(analysis.best.count) + 1} | making_way(columns, ["cluster"])


def measures(analysis: CellsAnalysis, run: Clustering) -> dict[str, float]:
    """The numbers by which clusterings are compared."""
    found = {
        "clusters": run.count,
        "stability": run.stability,
        "separating_genes": np.nan if run.separating_genes is None else run.separating_genes,
        "silhouette": run.silhouette,
        "modularity": run.modularity,
        "edges": run.edges,
        "weak_borders": run.weak_borders,
    }
    if len(analysis.counts.sample_names) > 1:
        embedding = analysis.embeddings[run.corrected]
        found |= {"mixing": embedding.mixing, "survival": embedding.survival}
    return found | analysis.agreement(run)


def swept(analysis: CellsAnalysis, run: Clustering) -> Row:
    """What tells one run from the others."""
    names = ["algorithm", "k", "resolution", "refined"]
    names += ["corrected"] * (len(analysis.counts.sample_names) > 1)
    return {name: getattr(run, name) for name in names}


def sweep_rows(analysis: CellsAnalysis) -> list[Row]:
    """A row per clustering."""
    return [
        {**swept(analysis, run), **measures(analysis, run), "recommended": run is analysis.best}
        for run in analysis.clusterings
    ]


def sweep_table(analysis: CellsAnalysis) -> Columns:
    rows = sweep_rows(analysis)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
