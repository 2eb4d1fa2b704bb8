"""An analysis as MLflow runs, and as a few lines for the terminal."""

import hashlib
import json
from pathlib import Path

import numpy as np

from dendrolab.core.dataset import kind_of
from dendrolab.core.outcome import Section
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.record import Files, Record
from dendrolab.core.results import Analysis, Fit, Grouping
from dendrolab.sweep.drift import Drift
from dendrolab.sweep.report.files import files_of_method
from dendrolab.sweep.report.tables import summary_row
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import Source
from dendrolab.tracking import tags
from dendrolab.validate.agreement import agreement_with_labels

_CURVES = ("wss", "silhouette", "gap", "gap_se")
_SWEPT = {"inputs", "labels", "preparation", "metric", "algorithm", "linkage"}
_OVERVIEW_PLOTS = ("recommended.svg", "curves.svg", "trees.svg", "heatmap.png")


def series_of(source: Source, settings: SweepSettings) -> str:
    """Runs of one series ask the same question under the same name, so drift has a meaning."""
    question = settings.model_dump(mode="json", exclude_defaults=True)
    asked = (question.keys() & settings.method_settings().keys()) - {"inputs", "labels"}
    text = json.dumps([source.name, {name: question[name] for name in sorted(asked)}])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def opening_record(source: Source, settings: SweepSettings) -> Record:
    """What is known of a data set's own run before its file is read."""
    return Record(
        source.name,
        params=_params(source.name, settings),
        tags={tags.KIND: "answer"},
    )


def answer_record(analysis: Analysis, files: Files, drift: Drift | None) -> Record:
    answer = analysis.answer
    metrics = _grouping_metrics(answer.headline, analysis)
    for name, level in answer.levels.items():
        metrics |= {f"{name}.{key}": x for key, x in _grouping_metrics(level, analysis).items()}
    metrics |= {"items": len(analysis.dataset.data), "unrelated": int(answer.unrelated.sum())}
    return Record(
        analysis.dataset.name,
        params={
            "kind": kind_of(analysis.dataset.data),
            "recommended": answer.method.name,
            "headline": answer.headline_level,
            "has_groups": answer.has_groups,
        },
        metrics=metrics | (drift.metrics() if drift else {}),
        files={
            name: content
            for name, content in files.items()
            if "/" not in name or name.removeprefix("plots/") in _OVERVIEW_PLOTS
        },
        tags=_input_tags(analysis) | {tags.REASON: answer.reason},
    )


def run_name(fit: Fit, analysis: Analysis) -> str:
    return f"{analysis.dataset.name} {fit.method.name}"


def fit_record(fit: Fit, analysis: Analysis, files: Files, settings: SweepSettings) -> Record:
    row = summary_row(fit, analysis)
    metrics = {name: float(x) for name, x in row.items() if isinstance(x, int | float)}
    method = {name: value for name, value in row.items() if isinstance(value, str)}
    steps = fit.curves.k.tolist()
    series = {
        f"{name}_by_k": dict(zip(steps, getattr(fit.curves, name).tolist(), strict=True))
        for name in _CURVES
    }
    series["diameter_by_cluster"] = dict(
        zip(fit.partition.numbers, fit.diameters.tolist(), strict=True)
    )
    return Record(
        run_name(fit, analysis),
        params=_params(analysis.dataset.name, settings)
        | method
        | {"gap_embedding": fit.curves.gap_embedding},
        metrics=metrics | _first_level(metrics),
        series={
            name: {step: value for step, value in points.items() if np.isfinite(value)}
            for name, points in series.items()
        },
        files=files_of_method(files, fit.method),
        tags=_input_tags(analysis) | {tags.KIND: "method"},
    )


def section(analysis: Analysis, folder: Path, drift: Drift | None) -> Section:
    answer, data = analysis.answer, analysis.dataset.data
    levels = answer.groupings
    left_out = {name: level.partition.unassigned for name, level in levels.items()}
    table: list[dict[str, object]] = [
        {
            "level": f"{name} (headline)" if name == answer.headline_level else name,
            "clusters": level.partition.k,
            **({"unassigned": left_out[name]} if any(left_out.values()) else {}),
            **{
                key: value
                for key, value in _grouping_metrics(level, analysis).items()
                if key == "support" or key.startswith("ari.")
            },
        }
        for name, level in levels.items()
    ]
    return Section(
        f"{analysis.dataset.name}: {len(data):,} items ({kind_of(data)}), "
        f"methods compared: {len(analysis.fits)}",
        lines=[answer.reason, *([drift.sentence()] if drift else [])],
        table=table,
        notes=list(dict.fromkeys((*data.notes, *analysis.notes))),
        look_at=folder / "report.html",
    )


def _params(name: str, settings: SweepSettings) -> dict[str, object]:
    """The seed, and the settings that differ from their defaults."""
    changed = settings.model_dump(mode="json", exclude_defaults=True, exclude=_SWEPT | {"kind"})
    of_method = settings.method_settings()
    relevant = {key: changed[key] for key in changed if key in of_method}
    return {"dataset": name, "seed": settings.seed, **relevant}


def _input_tags(analysis: Analysis) -> dict[str, str]:
    return {tags.SOURCE: analysis.dataset.source, tags.DIGEST: analysis.dataset.digest}


def _grouping_metrics(grouping: Grouping, analysis: Analysis) -> dict[str, float]:
    scores = agreement_with_labels(grouping.partition, analysis.dataset.labels)
    assigned = grouping.item_support[grouping.partition.clusters != UNASSIGNED]
    support = float(assigned.mean()) if assigned.size else np.nan
    return {"k": grouping.partition.k, "support": support, **scores, **_first_level(scores)}


def _first_level(metrics: dict[str, float]) -> dict[str, float]:
    """Plain `ari`, `nmi` and `f` are for the first label column, so that any two runs compare."""
    return {
        name.partition(".")[0]: value for name, value in reversed(metrics.items()) if "." in name
    }
