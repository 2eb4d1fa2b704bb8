"""Single-cell results as files, as MLflow records and for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.report.figures import tsne_plot
from dendrolab.cells.report.tables import cluster_rows, measures, sweep_rows, table_files
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.outcome import Section
from dendrolab.core.record import Files, Record
from dendrolab.io.tables import tsv
from dendrolab.report.page import render_page
from dendrolab.report.silhouette import silhouette_plot
from dendrolab.report.strips import cluster_strip, label_strips
from dendrolab.tracking import tags

_MOST_IN_TERMINAL = 30
_SWEPT = ("algorithm", "k", "resolution", "refined")


def result_files(analysis: CellsAnalysis, settings: CellsSettings) -> Files:
    """The tables, the figures and the page."""
    partition = analysis.partition(analysis.best)
    drawn = {name: drawing.result() for name, drawing in analysis.drawings.items()}
    figures = {f"{name}.png": image for name, image in drawn.items() if image}
    figures["tsne.png"] = tsne_plot(analysis.tsne.result(), cluster_strip(partition), numbered=True)
    for strip in label_strips(analysis.labels, partition.ids)[:1]:
        figures["tsne_labels.png"] = tsne_plot(analysis.tsne.result(), strip, numbered=False)
    widths = analysis.best.silhouettes
    figures["silhouette.svg"] = silhouette_plot(partition, widths, title="Silhouettes")
    page = render_page(
        __package__,
        "cells.html",
        title=analysis.name,
        summary=_summary(analysis),
        remarks=analysis.notes,
        figures=figures,
        clusters=cluster_rows(analysis),
        sweep=[_for_reading(row) for row in sweep_rows(analysis)],
        recommended=analysis.clusterings.index(analysis.best),
        settings=_parameters(settings) | {"seed": settings.seed},
    )
    named = {f"figures/{name}": image for name, image in figures.items()}
    return table_files(analysis) | named | {"report.html": page}


def _for_reading(row: dict[str, object]) -> dict[str, object]:
    if row["refined"] == "TRUE":
        row = row | {"algorithm": f"{row['algorithm']}, refined"}
    return {
        name.replace("_", " ").capitalize().replace("Ari.", "Adjusted Rand: "): value
        for name, value in row.items()
        if name not in ("edges", "recommended", "refined") and not name.startswith(("nmi.", "f."))
    }


def _parameters(settings: CellsSettings) -> dict[str, object]:
    return {name: getattr(settings, name) for name in settings.parameter_names()}


def _summary(analysis: CellsAnalysis) -> list[str]:
    best, counts, runs = analysis.best, analysis.counts, len(analysis.clusterings)
    cells = f"{len(counts.cells):,} cells"
    reason = "the finest that holds" if best.holds else "the best supported"
    lines = [
        f"{best.count:,} clusters in {cells}." if best.count > 1 else f"No groups in {cells}.",
        f"{best.algorithm} with k = {best.k} at resolution {best.resolution:g}"
        + " with small clusters split further" * best.refined
        + (f", {reason} of {runs} clusterings" if runs > 1 else "")
        + f": stability {best.stability:.2f}, modularity {best.modularity:.4f}.",
        f"{analysis.selection.chosen.sum():,} of {len(counts.genes):,} genes, "
        f"{analysis.components.kept.shape[1]} components and {best.edges:,} edges were used.",
    ]
    return lines + [
        f"Adjusted Rand index against {name.removeprefix('ari.')}: {score:.3f}."
        for name, score in analysis.agreement(best).items()
        if name.startswith("ari.")
    ]


def section(analysis: CellsAnalysis, out: Path) -> Section:
    """What the terminal shows."""
    return Section(
        analysis.name,
        _summary(analysis),
        cluster_rows(analysis)[:_MOST_IN_TERMINAL],
        list(analysis.notes),
        out / "report.html",
    )


def records(
    analysis: CellsAnalysis, files: Files, settings: CellsSettings, origin: dict[str, str]
) -> Iterator[Record]:
    """A run per clustering. The recommended one comes last, and holds all the result files."""
    components, ids = analysis.components, analysis.counts.cells.ids
    shared = {"dataset": analysis.name, "seed": settings.seed, **_parameters(settings)}
    sizes = {
        "cells": len(ids),
        "genes": int(analysis.selection.chosen.sum()),
        "components_kept": components.kept.shape[1],
    }
    for run in sorted(analysis.clusterings, key=lambda run: run is analysis.best):
        is_best = run is analysis.best
        metrics = measures(analysis, run) | sizes | {"recommended": int(is_best)}
        for level in list(analysis.labels)[:1]:
            metrics["ari"] = metrics[f"ari.{level}"]
        yield Record(
            f"{analysis.name} {run.name}",
            params=shared | {name: getattr(run, name) for name in _SWEPT},
            metrics=metrics,
            series={"component_stdev": dict(enumerate(components.deviations.tolist(), 1))},
            files={"clusters.tsv": tsv({"cell": ids, "cluster": (run.clusters + 1).tolist()})}
            | (files if is_best else {}),
            tags=origin | {tags.KIND: "answer" if is_best else "method"},
        )
