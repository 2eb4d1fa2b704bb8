"""The folder of results: the tables, the figures and the page."""

from dendrolab.cells.analysis import CellsAnalysis
from dendrolab.cells.report.by_cluster import dot_plot, make_up_plot
from dendrolab.cells.report.gene_search import search_data
from dendrolab.cells.report.h5ad import h5ad_file
from dendrolab.cells.report.maps import tsne_plot
from dendrolab.cells.report.tables import Row, cells_by_sample, sweep_rows, table_files
from dendrolab.cells.report.wording import cluster_names, cluster_rows, quality_rows, summary
from dendrolab.core.record import Files
from dendrolab.report.page import render_page
from dendrolab.report.palette import colour
from dendrolab.report.silhouette import silhouette_plot
from dendrolab.report.strips import Strip, cluster_strip, label_strips

H5AD = "cells.h5ad"
_HEADINGS = {"k": "k", "stability": "Support"}


def result_files(analysis: CellsAnalysis) -> Files:
    figures, settings = _figures(analysis), analysis.settings
    page = render_page(
        "dendrolab.cells.report",
        "cells.html",
        title=analysis.name,
        summary=summary(analysis),
        remarks=analysis.notes,
        figures=figures,
        clusters=cluster_rows(analysis),
        genes=search_data(analysis, cluster_names(analysis)),
        quality=quality_rows(analysis),
        sweep=[_for_reading(row) for row in sweep_rows(analysis)],
        recommended=analysis.clusterings.index(analysis.best),
        settings={
            name: _as_typed(getattr(settings, name))
            for name in (*settings.parameter_names(), "seed")
        },
    )
    named = {f"figures/{name}": image for name, image in figures.items()}
    return table_files(analysis) | named | {"report.html": page, H5AD: h5ad_file(analysis)}


def sample_strip(analysis: CellsAnalysis) -> Strip:
    names = analysis.counts.sample_names or (analysis.name,)
    colours = [colour(index) for index in range(-1, len(names))]
    return Strip("sample", ["", *names], colours, analysis.counts.samples + 1)


def _figures(analysis: CellsAnalysis) -> Files:
    partition, names = analysis.partition(analysis.best), cluster_names(analysis)
    figures = {f"{name}.png": drawing.result() for name, drawing in analysis.drawings.items()}
    figures["markers.svg"] = dot_plot(analysis.profiles, analysis.counts.symbols, names)
    widths, places = analysis.silhouettes.result(), analysis.tsne.result()
    figures["silhouette.svg"] = silhouette_plot(partition, widths, title="Silhouettes")
    figures["tsne.png"] = tsne_plot(places, cluster_strip(partition), numbered=True)
    for strip in label_strips(analysis.labels, partition.ids)[:1]:
        figures["tsne_labels.png"] = tsne_plot(places, strip, numbered=False)
    if len(samples := analysis.counts.sample_names) > 1:
        figures["tsne_samples.png"] = tsne_plot(places, sample_strip(analysis), numbered=False)
        figures["samples.svg"] = make_up_plot(cells_by_sample(analysis), samples, names)
    return {name: image for name, image in figures.items() if image}


def _for_reading(row: Row) -> Row:
    if row["refined"]:
        row = row | {"algorithm": f"{row['algorithm']}, refined"}
    return {
        _HEADINGS.get(name)
        or name.replace("_", " ").capitalize().replace("Ari.", "Adjusted Rand: "): value
        for name, value in row.items()
        if name not in ("edges", "recommended", "refined") and not name.startswith(("nmi.", "f."))
    }


def _as_typed(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_as_typed, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
