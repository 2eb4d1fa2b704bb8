"""The cross-validation's tables, page, tracked runs and terminal summary."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from dendrolab.core.outcome import Section
from dendrolab.core.record import Files, Record
from dendrolab.io.tables import tsv
from dendrolab.report.page import render_page
from dendrolab.taxonomy.crossval import CURVE_CUTOFFS, Condition, Trial
from dendrolab.taxonomy.report import crossval_summary as words
from dendrolab.taxonomy.report.crossval_figures import (
    Trials,
    accuracy_bars,
    confidence_curves,
    cutoff_curves,
)
from dendrolab.taxonomy.scoring import CONFIDENCE_BANDS
from dendrolab.taxonomy.settings import CrossvalSettings

PAGE = "crossval.html"


def crossval_files(trials: Trials, settings: CrossvalSettings) -> Files:
    files = {
        "crossval.tsv": tsv(_rank_rows(trials)),
        "crossval_cutoffs.tsv": tsv(_curve_rows(trials)),
        "crossval_confidence.tsv": tsv(_confidence_rows(trials)),
    }
    parts = []
    for number, (name, own) in enumerate(_by_reference(trials).items(), 1):
        figures = {
            "accuracy": accuracy_bars(own, name),
            "cutoffs": cutoff_curves(own, name),
            "confidence": confidence_curves(own, name),
        }
        files |= {f"crossval_figures/{number}_{kind}.svg": svg for kind, svg in figures.items()}
        parts.append(
            {
                "name": name,
                "headline": words.headline(own),
                "splits": list(words.splits_run(own, settings)),
                "summary": words.summary(own),
                "details": words.details(own),
                "notes": words.notes(own, settings),
                **figures,
            }
        )
    page = render_page(
        __package__,
        "crossval.html",
        title="Classifier cross-validation",
        parts=parts,
        seed=settings.seed,
    )
    return files | {PAGE: page}


def crossval_records(
    trials: Trials, files: Files, settings: CrossvalSettings, tags: Mapping[str, dict[str, str]]
) -> Iterator[Record]:
    """A run per condition, whose series are by cutoff in percent, then one with the comparison."""
    shared = settings.model_dump(include={"folds", "removals", "replacement", "seed"})
    for condition, trial in trials.items():
        params = {
            "dataset": condition.reference,
            "test": condition.test,
            "reads": condition.reads,
            "method": condition.method,
        }
        metrics = {
            f"{rank}_{name}": value
            for rank, measured in trial.by_rank().items()
            for name, value in measured.items()
            if not math.isnan(value)
        }
        rank = words.telling_rank(condition, trial)
        curve = list(zip(CURVE_CUTOFFS, trial.along_curve(rank), strict=True))
        series = {
            f"{rank}_{name}_by_cutoff": {round(100 * cutoff): at[name] for cutoff, at in curve}
            for name in ("accuracy", "overclassification_rate")
            if f"{rank}_{name}" in metrics
        }
        yield Record(
            " ".join(condition),
            params | shared,
            metrics | _costs(trial),
            series,
            tags=tags[condition.reference],
        )
    yield Record("crossval comparison", shared, files=files)


def crossval_sections(trials: Trials, settings: CrossvalSettings, folder: Path) -> list[Section]:
    return [
        Section(
            name, words.headline(own), words.summary(own), words.notes(own, settings), folder / PAGE
        )
        for name, own in _by_reference(trials).items()
    ]


def _by_reference(trials: Trials) -> dict[str, dict[Condition, Trial]]:
    groups: dict[str, dict[Condition, Trial]] = {}
    for condition, trial in trials.items():
        groups.setdefault(condition.reference, {})[condition] = trial
    return groups


def _costs(trial: Trial) -> dict[str, float]:
    return {
        "queries": trial.queries,
        "prepare_cpu_seconds": round(trial.prepare_seconds, 3),
        "classify_cpu_seconds": round(trial.classify_seconds, 3),
    }


def _rounded(measured: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 5) for name, value in measured.items()}


def _rank_rows(trials: Trials) -> Iterator[dict[str, object]]:
    for condition, trial in trials.items():
        for rank, measured in trial.by_rank().items():
            yield {**condition._asdict(), "rank": rank, **_rounded(measured), **_costs(trial)}


def _curve_rows(trials: Trials) -> Iterator[dict[str, object]]:
    for condition, trial in trials.items():
        for rank in trial.ranks:
            for cutoff, measured in zip(CURVE_CUTOFFS, trial.along_curve(rank), strict=True):
                yield {**condition._asdict(), "rank": rank, "cutoff": cutoff, **_rounded(measured)}


def _confidence_rows(trials: Trials) -> Iterator[dict[str, object]]:
    for condition, trial in trials.items():
        for rank, bands in zip(trial.ranks, trial.by_confidence.tolist(), strict=True):
            for band, (calls, stated, right) in enumerate(bands):
                shares = {"stated": stated, "observed": right}
                yield {
                    **condition._asdict(),
                    "rank": rank,
                    "band_from": band / CONFIDENCE_BANDS,
                    "calls": int(calls),
                    **_rounded(
                        {name: total / (calls or math.nan) for name, total in shares.items()}
                    ),
                }
