"""The tab-separated tables of a data set's result folder."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan

import numpy as np

from dendrolab.core.dataset import Labels
from dendrolab.core.record import Files
from dendrolab.core.results import LEVELS, Analysis, Fit
from dendrolab.io.tables import tsv, tsv_rows
from dendrolab.sweep.report.flags import Flag
from dendrolab.sweep.report.levels import Level
from dendrolab.validate.agreement import agreement_with_labels

Row = dict[str, object]

_FLAG_COLUMNS = ("id", "cluster", "reason")


def summary_row(fit: Fit, labels: Labels) -> Row:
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
        **agreement_with_labels(fit.partition, labels),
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
        "clusters.tsv": tsv_rows(item_rows(levels, headline, analysis.dataset.sources)),
        "cluster_summary.tsv": tsv_rows(cluster_rows(levels, headline, analysis.dataset.labels)),
        "levels.tsv": tsv(level_row(level, headline) for level in levels.values()),
        "agreement.tsv": tsv_rows([["method", *names], *([name, *row] for name, row in agreement)]),
        "flags.tsv": tsv_rows([["flag", *_FLAG_COLUMNS], *flagged]),
    }


def item_rows(
    levels: Mapping[str, Level], headline: Level, sources: Mapping[str, str] | None = None
) -> list[Sequence[object]]:
    pooled = {"source": [sources[name] for name in headline.partition.ids]} if sources else {}
    rows = zip(
        headline.partition.ids,
        *(level.partition.clusters.tolist() for level in (headline, *(levels[n] for n in LEVELS))),
        [round(share, 4) for share in headline.grouping.item_support.tolist()],
        *pooled.values(),
        strict=True,
    )
    return [["id", "cluster", *LEVELS, "support", *pooled], *sorted(rows)]


def cluster_rows(
    levels: Mapping[str, Level], headline: Level, labels: Labels
) -> Iterable[list[object]]:
    columns = ["level", "headline", "cluster", "size", "support", "diameter", "representative"]
    yield [*columns, "words", *(f"label.{column}" for column in labels)]
    for level in levels.values():
        for cluster in level.clusters:
            yield [
                level.name,
                level is headline,
                cluster.number,
                cluster.size,
                round(cluster.support, 4),
                cluster.diameter,
                cluster.representative,
                cluster.words,
                *cluster.labels.values(),
            ]


def level_row(level: Level, headline: Level) -> Row:
    return {
        "level": level.name,
        "headline": level is headline,
        "k": len(level.clusters),
        "unassigned": level.unassigned,
        **level.scores,
    }
