"""The tab-separated tables of a data set's result folder."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan

import numpy as np

from dendrolab.core.features import Features
from dendrolab.core.record import Files
from dendrolab.core.results import Analysis, Fit
from dendrolab.core.sequences import Sequences
from dendrolab.io.newick import tip_names
from dendrolab.io.tables import tsv, tsv_rows
from dendrolab.sweep.report.flags import Flag
from dendrolab.sweep.report.levels import Level, headers_of
from dendrolab.validate.agreement import agreement_with_labels

Row = dict[str, object]

_FLAG_COLUMNS = ("id", "cluster", "reason")


def summary_row(fit: Fit, analysis: Analysis) -> Row:
    """One method's line of `summary.tsv`."""
    widths = fit.silhouettes[np.isfinite(fit.silhouettes)]
    return {
        "metric": fit.method.metric,
        "algorithm": fit.method.algorithm,
        "linkage": fit.method.linkage,
        "coefficient": fit.coefficient,
        "cophenetic": fit.cophenetic,
        "k_elbow": fit.curves.k_elbow,
        "k_silhouette": fit.curves.k_silhouette,
        "k_gap": fit.curves.k_gap,
        "silhouette": float(widths.mean()) if widths.size else nan,
        "k": fit.partition.k,
        "cut_is_tied": bool(fit.cut_is_tied),
        **(
            {"preparation": fit.method.preparation}
            if isinstance(analysis.dataset.data, Features)
            else {}
        ),
        "selection_score": analysis.answer.selection_scores.get(fit.method, nan),
        **agreement_with_labels(fit.partition, analysis.dataset.labels),
    }


def table_files(
    analysis: Analysis, summary: Sequence[Row], levels: Mapping[str, Level], flags: Iterable[Flag]
) -> Files:
    headline = levels[analysis.answer.headline_level]
    names = [fit.method.name for fit in analysis.fits]
    agreement = zip(names, analysis.agreement.round(6).tolist(), strict=True)
    flagged = ([flag.kind, *map(row.get, _FLAG_COLUMNS)] for flag in flags for row in flag.rows)
    return {
        "summary.tsv": tsv(summary),
        "clusters.tsv": tsv_rows(item_rows(analysis, levels)),
        "cluster_summary.tsv": tsv_rows(cluster_rows(analysis, levels)),
        "levels.tsv": tsv(level_row(level, headline) for level in levels.values()),
        "agreement.tsv": tsv_rows([["method", *names], *([name, *row] for name, row in agreement)]),
        "flags.tsv": tsv_rows([["flag", *_FLAG_COLUMNS], *flagged]),
    }


def item_rows(analysis: Analysis, levels: Mapping[str, Level]) -> list[Sequence[object]]:
    headline, data = levels[analysis.answer.headline_level], analysis.dataset.data
    columns: dict[str, Sequence[object]] = {
        "id": data.ids,
        "cluster": headline.partition.clusters.tolist(),
        **{name: levels[name].partition.clusters.tolist() for name in analysis.answer.levels},
        "support": [round(share, 4) for share in headline.grouping.item_support.tolist()],
    }
    columns |= {name: levels[name].partition.clusters.tolist() for name in analysis.answer.cuts}
    if sources := analysis.dataset.sources:
        columns["source"] = [sources[name] for name in data.ids]
    if isinstance(data, Sequences):
        columns["length"] = list(map(len, data.residues))
        if data.descriptions:
            columns["description"] = headers_of(analysis.dataset)
    if (tips := tip_names(analysis.answer.tree)) != list(data.ids):
        columns["tip"] = tips
    return [list(columns), *sorted(zip(*columns.values(), strict=True))]


def cluster_rows(analysis: Analysis, levels: Mapping[str, Level]) -> Iterable[list[object]]:
    columns = ["level", "headline", "cluster", "size", "support", "diameter", "representative"]
    added = ["name", *["identity", "coverage"] * isinstance(analysis.dataset.data, Sequences)]
    yield [*columns, "words", *(f"label.{column}" for column in analysis.dataset.labels), *added]
    for level in levels.values():
        for cluster in level.clusters:
            yield [
                level.name,
                level.name == analysis.answer.headline_level,
                cluster.number,
                cluster.size,
                round(cluster.support, 4),
                cluster.diameter,
                cluster.representative,
                cluster.words,
                *cluster.labels.values(),
                *(getattr(cluster, column) for column in added),
            ]


def level_row(level: Level, headline: Level) -> Row:
    return {
        "level": level.name,
        "headline": level is headline,
        "k": len(level.clusters),
        "unassigned": level.unassigned,
        **level.scores,
    }
