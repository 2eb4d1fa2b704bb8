"""Every file in the result folder of one data set."""

from dendrolab.core.dataset import Labels
from dendrolab.core.features import Features
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis, Fit, Method
from dendrolab.core.sequences import Sequences
from dendrolab.io.newick import newick_file
from dendrolab.io.tables import tsv
from dendrolab.report.curves import k_panels, line_grid
from dendrolab.report.dendrogram import dendrogram, dendrogram_grid, tree_strips
from dendrolab.report.silhouette import silhouette_plot
from dendrolab.sweep.report.evidence import top_features
from dendrolab.sweep.report.exports import fasta_files, itol_files
from dendrolab.sweep.report.flags import find_flags
from dendrolab.sweep.report.gene_content import gene_content
from dendrolab.sweep.report.heatmap import clustered_heatmap, heatmap_of
from dendrolab.sweep.report.levels import Level, answer_strips, describe_levels, descriptions_of
from dendrolab.sweep.report.page import sweep_page
from dendrolab.sweep.report.tables import summary_row, table_files
from dendrolab.sweep.report.wording import method_title
from dendrolab.sweep.reuse.reference import reference_of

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
        files |= {"dendrogram.svg": picture, "tree.nwk": newick_file(fit.tree)}
    return files


def files_of_method(files: Files, method: Method) -> Files:
    """What `fit_files` gave for one method, picked out of the result of `analysis_files`."""
    paths = {name: pattern.format(method.name) for name, pattern in _FIT_PATHS.items()}
    return {name: files[path] for name, path in paths.items() if path in files}


def analysis_files(analysis: Analysis, threads: int | None = None) -> Files:
    """The tables, trees, figures, exports and `report.html`, by their path in the folder."""
    answer, dataset = analysis.answer, analysis.dataset
    descriptions = descriptions_of(dataset)
    levels = describe_levels(analysis, descriptions, threads)
    flags = find_flags(analysis, levels, descriptions)
    summary = [summary_row(fit, analysis) for fit in analysis.fits]

    files = table_files(analysis, summary, levels, flags)
    files |= _method_files(analysis) | _answer_files(analysis, levels[answer.headline_level])
    if isinstance(dataset.data, Sequences):
        files |= fasta_files(dataset.data, levels[answer.headline_level])
    if features := top_features(analysis):
        files["top_features.tsv"] = tsv(features)
    if content := gene_content(analysis):
        files |= content.files()
    files |= reference_of(analysis, {name: one.names for name, one in levels.items()}).files()
    _, labels = answer_strips(analysis)
    files |= itol_files(answer.tree.ids, [level.strip for level in levels.values()], labels)
    files["report.html"] = sweep_page(
        analysis,
        summary=summary,
        levels=levels,
        flags=flags,
        descriptions=descriptions,
        labels=labels,
        files=list(files),
        top_features=features,
        gene_content=content,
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


def _answer_files(analysis: Analysis, headline: Level) -> Files:
    answer, dataset = analysis.answer, analysis.dataset
    tree, partition, support = answer.tree, answer.headline.partition, answer.node_support
    files = {
        "recommended.nwk": newick_file(tree, support),
        "plots/recommended.svg": dendrogram(
            tree,
            partition,
            dataset.labels,
            title=f"{dataset.name}: the recommended tree, {headline.name} level",
            support=support,
            names=headline.names,
            method=f"Method: {method_title(answer.method)}.",
        ),
    }
    if (plain := newick_file(tree, support, plain=True)) != files["recommended.nwk"]:
        files["recommended_plain.nwk"] = plain
    if isinstance(dataset.data, Features):
        shown = heatmap_of(dataset.data, answer.method)
        strips = tree_strips(tree, partition, dataset.labels)
        files["plots/heatmap.png"] = clustered_heatmap(shown, tree, strips, title=dataset.name)
    return files
