"""Every file in the result folder of one data set."""

from dendrolab.core.dataset import Labels
from dendrolab.core.features import Features
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis, Fit, Method
from dendrolab.core.sequences import Sequences
from dendrolab.report.curves import k_panels, line_grid
from dendrolab.report.dendrogram import dendrogram, dendrogram_grid
from dendrolab.report.silhouette import silhouette_plot
from dendrolab.report.strips import cluster_strip, label_strips
from dendrolab.sweep.report.exports import fasta_files, itol_files
from dendrolab.sweep.report.flags import find_flags
from dendrolab.sweep.report.gene_content import gene_content
from dendrolab.sweep.report.heatmap import clustered_heatmap
from dendrolab.sweep.report.levels import describe_levels, descriptions_of
from dendrolab.sweep.report.page import sweep_page
from dendrolab.sweep.report.tables import summary_row, table_files
from dendrolab.sweep.report.wording import method_title

_FIT_PATHS = {
    "dendrogram.svg": "plots/{}_dendrogram.svg",
    "silhouette.svg": "plots/{}_silhouette.svg",
    "tree.nwk": "trees/{}.nwk",
}


def fit_files(fit: Fit, labels: Labels) -> Files:
    """`silhouette.svg` and, for a method with a tree, `dendrogram.svg` and `tree.nwk`."""
    title = method_title(fit.method)
    files = {"silhouette.svg": silhouette_plot(fit.partition, fit.silhouettes, title=title)}
    if fit.tree is not None:
        picture = dendrogram(fit.tree, fit.partition, labels, title=title)
        files |= {"dendrogram.svg": picture, "tree.nwk": _line(fit.tree.newick())}
    return files


def files_of_method(files: Files, method: Method) -> Files:
    """What `fit_files` gave for one method, picked out of the result of `analysis_files`."""
    paths = {name: pattern.format(method.name) for name, pattern in _FIT_PATHS.items()}
    return {name: files[path] for name, path in paths.items() if path in files}


def analysis_files(analysis: Analysis) -> Files:
    """The tables, trees, figures, exports and `report.html`, by their path in the folder."""
    answer, dataset = analysis.answer, analysis.dataset
    descriptions = descriptions_of(dataset)
    levels = describe_levels(analysis, descriptions)
    flags = find_flags(analysis, levels, descriptions)
    summary = [summary_row(fit, dataset.labels) for fit in analysis.fits]

    files = table_files(analysis, summary, levels, flags)
    files |= _method_files(analysis) | _answer_files(analysis)
    if isinstance(dataset.data, Sequences):
        files |= fasta_files(dataset.data, levels[answer.headline_level])
    if content := gene_content(analysis):
        files |= content.files()
    files |= itol_files(
        answer.tree.ids,
        [cluster_strip(level.partition, name) for name, level in levels.items()],
        label_strips(dataset.labels, answer.tree.ids),
    )
    files["report.html"] = sweep_page(
        analysis,
        summary=summary,
        levels=levels,
        flags=flags,
        descriptions=descriptions,
        heatmap=files.get("plots/heatmap.png"),
    )
    return files


def _method_files(analysis: Analysis) -> Files:
    fits, name, labels = analysis.fits, analysis.dataset.name, analysis.dataset.labels
    files = {
        _FIT_PATHS[kind].format(fit.method.name): content
        for fit in fits
        for kind, content in fit_files(fit, labels).items()
    }
    files["plots/curves.svg"] = line_grid(
        [panel for fit in fits for panel in k_panels(fit.curves, method_title(fit.method))],
        title=f"{name}: elbow, silhouette and gap curves",
        subtitle="A dashed line marks the k that each curve picks.",
        columns=3 if len(fits) <= 9 else 6,
    )
    trees = {
        f"{method_title(fit.method)}\nk = {fit.partition.k}": (fit.tree, fit.partition)
        for fit in fits
        if fit.tree is not None
    }
    if trees:
        title, columns = f"{name}: every tree of the sweep", 3 if len(trees) <= 9 else 9
        files["plots/trees.svg"] = dendrogram_grid(trees, labels, title=title, columns=columns)
    return files


def _answer_files(analysis: Analysis) -> Files:
    answer, dataset = analysis.answer, analysis.dataset
    tree, partition, support = answer.tree, answer.headline.partition, answer.node_support
    title = f"{dataset.name}: the recommended tree"
    files = {
        "recommended.nwk": _line(tree.newick(support)),
        "plots/recommended.svg": dendrogram(
            tree, partition, dataset.labels, title=title, support=support
        ),
    }
    if isinstance(dataset.data, Features):
        strips = [cluster_strip(partition), *label_strips(dataset.labels, tree.ids)]
        files["plots/heatmap.png"] = clustered_heatmap(
            dataset.data, tree, strips, metric=answer.method.metric, title=dataset.name
        )
    return files


def _line(text: str) -> bytes:
    return f"{text}\n".encode()
