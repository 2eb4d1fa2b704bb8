"""What the page, the terminal and a notebook say of a result."""

import numpy as np

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.doublets import LIKELY
from dendrolab.cells.quality import DYING, EMPTY, KEPT
from dendrolab.cells.report.tables import Row

_LISTED_MARKERS = 8


def summary(analysis: CellsAnalysis) -> list[str]:
    best, counts, runs = analysis.best, analysis.counts, len(analysis.clusterings)
    cells = f"{len(counts.cells):,} cells"
    lines = [
        f"{best.count:,} clusters in {cells}." if best.count > 1 else f"No groups in {cells}.",
        f"{best.algorithm} with k = {best.k} at resolution {best.resolution:g}"
        + ", then cut where borders hold" * best.refined
        + f", chosen from {runs} clusterings" * (runs > 1)
        + f": support {best.stability:.2f}, modularity {best.modularity:.4f}.",
        f"{analysis.selection.chosen.sum():,} of {len(counts.genes):,} genes, "
        f"{analysis.points.shape[1]} components and {best.edges:,} edges were used.",
        _on_quality(analysis),
        _on_samples(analysis),
    ]
    return [line for line in lines if line] + [
        f"Adjusted Rand index against {name.removeprefix('ari.')}: {score:.3f}."
        for name, score in analysis.agreement(best).items()
        if name.startswith("ari.")
    ]


def _on_quality(analysis: CellsAnalysis) -> str:
    verdicts, scores = np.bincount(analysis.quality.verdicts, minlength=3), analysis.doublet_scores
    sentences = []
    if not analysis.quality.kept.all():
        sentences.append(
            f"Set aside as cluster 0: {verdicts[EMPTY]:,} empty, {verdicts[DYING]:,} dying."
        )
    if scores is not None and (flagged := (scores > LIKELY).sum()):
        sentences.append(f"Flagged as likely doublets, and kept: {flagged:,}.")
    return " ".join(sentences)


def _on_samples(analysis: CellsAnalysis) -> str:
    if (samples := len(analysis.counts.sample_names)) < 2:
        return ""
    used = analysis.embeddings[analysis.best.corrected]
    return (
        f"{samples:,} samples, with{'' if used.corrected else 'out'} batch correction: "
        f"mixing {used.mixing:.2f}, survival of their own groups {used.survival:.2f}."
    )


def cluster_names(analysis: CellsAnalysis) -> list[str]:
    """Each cluster's number, and any suggested type."""
    types = analysis.types or [""] * analysis.best.count
    return [f"{number} {name}".strip() for number, name in enumerate(types, 1)]


def cluster_rows(analysis: CellsAnalysis) -> list[Row]:
    """A row per recommended cluster, with its strongest markers."""
    best, profiles, symbols = analysis.best, analysis.profiles, analysis.counts.symbols
    rows = []
    for cluster in range(best.count):
        members = best.clusters == cluster
        row: Row = {"Cluster": cluster + 1}
        if analysis.types:
            row["Suggested type"] = analysis.types[cluster]
        row["Cells"] = int(members.sum())
        if analysis.doublet_scores is not None:
            row["Doublets"] = int((analysis.doublet_scores[members] > LIKELY).sum())
        row["Support"] = float(best.support[members].mean())
        row["Silhouette"] = float(analysis.silhouettes.result()[members].mean())
        markers = profiles.genes[profiles.markers(cluster, _LISTED_MARKERS)]
        rows.append(row | {"Markers": ", ".join(symbols[gene] for gene in markers)})
    return rows


def quality_rows(analysis: CellsAnalysis) -> list[Row]:
    """A row per sample."""
    quality, rows = analysis.quality, []
    for sample, name in enumerate(quality.sample_names or (analysis.name,)):
        verdicts = np.where(quality.samples == sample, quality.verdicts, -1)
        row: Row = {"Sample": name}
        for heading, verdict in (("Cells", KEPT), ("Empty", EMPTY), ("Dying", DYING)):
            row[heading] = int((verdicts == verdict).sum())
        for heading, values in (("counts", quality.totals), ("genes", quality.genes)):
            kept = values[verdicts == KEPT]
            row[f"Median {heading}"] = round(np.median(kept)) if kept.size else None
        rows.append(row)
    return rows
