"""Single-cell results as MLflow records, and for the terminal."""

from collections.abc import Iterator
from pathlib import Path

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.report.files import H5AD
from dendrolab.cells.report.tables import columns_file, measures, swept
from dendrolab.cells.report.wording import cluster_rows, summary
from dendrolab.core.outcome import Section
from dendrolab.core.record import Files, Record
from dendrolab.tracking import tags

_MOST_IN_TERMINAL = 30


def section(analysis: CellsAnalysis, out: Path) -> Section:
    """What the terminal shows."""
    rows = cluster_rows(analysis)[:_MOST_IN_TERMINAL]
    return Section(
        analysis.name, summary(analysis), rows, list(analysis.notes), out / "report.html"
    )


def records(analysis: CellsAnalysis, files: Files, origin: dict[str, str]) -> Iterator[Record]:
    """A run per clustering. The recommended one comes last, and holds the result files.

    The `.h5ad` is left out: it is a copy of the counts, and would soon fill the store.
    """
    components, ids, settings = analysis.components, analysis.counts.cells.ids, analysis.settings
    shared = {name: getattr(settings, name) for name in ("seed", *settings.parameter_names())}
    sizes = {
        "cells": len(ids),
        "set_aside": len(analysis.quality.barcodes) - len(ids),
        "genes": int(analysis.selection.chosen.sum()),
        "components_kept": components.kept.shape[1],
    }
    logged = {name: content for name, content in files.items() if name != H5AD}
    for run in sorted(analysis.clusterings, key=lambda run: run is analysis.best):
        is_best = run is analysis.best
        metrics = measures(analysis, run) | sizes | {"recommended": int(is_best)}
        for name in [name for name in metrics if name.startswith("ari.")][:1]:
            metrics["ari"] = metrics[name]
        yield Record(
            f"{analysis.name} {run.name}",
            params={"dataset": analysis.name} | shared | swept(analysis, run),
            metrics=metrics,
            series={"component_stdev": dict(enumerate(components.deviations.tolist(), 1))},
            files={"clusters.tsv": columns_file({"cell": ids, "cluster": run.clusters + 1})}
            | (logged if is_best else {}),
            tags=origin | {tags.KIND: "answer" if is_best else "method"},
        )
