"""The cross-validation's tables, page, tracked runs and terminal summary."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from dendrolab.core.outcome import Section
from dendrolab.core.record import Files, Record
from dendrolab.io.tables import tsv
from dendrolab.report.page import render_page
from dendrolab.taxonomy.crossval import CURVE_CUTOFFS, Condition, Trial
from dendrolab.taxonomy.report.figures import Trials, accuracy_bars, cutoff_curves, describe
from dendrolab.taxonomy.settings import CrossvalSettings

PAGE = "crossval.html"

_RATES = {
    "Accuracy": "accuracy",
    "Right": "true_positive_rate",
    "Wrong": "misclassification_rate",
    "Missed": "underclassification_rate",
    "Novel named": "overclassification_rate",
}


def crossval_files(trials: Trials, settings: CrossvalSettings) -> Files:
    files = {
        "crossval.tsv": tsv(_rank_rows(trials)),
        "crossval_cutoffs.tsv": tsv(_curve_rows(trials)),
    }
    parts = []
    for number, (name, own) in enumerate(_by_reference(trials).items(), 1):
        figures = {"accuracy": accuracy_bars(own, name), "cutoffs": cutoff_curves(own, name)}
        files |= {f"crossval_figures/{number}_{kind}.svg": svg for kind, svg in figures.items()}
        parts.append(
            {
                "name": name,
                "lead": _headline(own),
                "summary": _summary(own),
                "details": _details(own),
                "notes": _notes(own, settings),
                **figures,
            }
        )
    page = render_page(
        __package__,
        "taxonomy.html",
        title="Classifier cross-validation",
        parts=parts,
        settings=settings,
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
        rank = _telling_rank(condition, trial)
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
        Section(name, [_headline(own)], _summary(own), _notes(own, settings), folder / PAGE)
        for name, own in _by_reference(trials).items()
    ]


def _by_reference(trials: Trials) -> dict[str, dict[Condition, Trial]]:
    groups: dict[str, dict[Condition, Trial]] = {}
    for condition, trial in trials.items():
        groups.setdefault(condition.reference, {})[condition] = trial
    return groups


def _telling_rank(condition: Condition, trial: Trial) -> str:
    """The rank that was removed, or else the lowest."""
    return condition.test if condition.test in trial.ranks else trial.ranks[-1]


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


def _headline(trials: Trials) -> str:
    first = next(iter(trials))
    rank = _telling_rank(first, trials[first])
    accuracy = {
        condition.method: trial.by_rank()[rank]["accuracy"]
        for condition, trial in trials.items()
        if (condition.test, condition.reads) == (first.test, first.reads)
    }
    ranked = sorted(accuracy, key=accuracy.__getitem__, reverse=True)
    listed = ", ".join(f"{method} {accuracy[method]:.1%}" for method in ranked)
    return f"{rank.capitalize()} accuracy ({describe(first).lower()}): {listed}."


def _summary(trials: Trials) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for condition, trial in trials.items():
        rank = _telling_rank(condition, trial)
        measured = trial.by_rank()[rank]
        rows.append(
            {
                "Test": condition.test,
                "Reads": condition.reads,
                "Method": condition.method,
                "Rank": rank,
                "Queries": trial.queries,
                "Accuracy": measured["accuracy"],
                "Novel named": measured["overclassification_rate"],
                "CPU (s)": trial.prepare_seconds + trial.classify_seconds,
            }
        )
    return rows


def _details(trials: Trials) -> dict[str, list[dict[str, object]]]:
    """A table for each test and read type, with the methods side by side at each rank."""
    tables: dict[str, list[dict[str, object]]] = {}
    for rank in next(iter(trials.values())).ranks:
        for condition, trial in trials.items():
            measured = trial.by_rank()[rank]
            counts = {name.upper(): measured[name] for name in ("tp", "tn", "fp", "fn")}
            rates = {title: measured[name] for title, name in _RATES.items()}
            row = {"Rank": rank, "Method": condition.method, **counts, **rates}
            tables.setdefault(describe(condition), []).append(row)
    return tables


def _notes(trials: Trials, settings: CrossvalSettings) -> list[str]:
    done = {condition.test for condition in trials}
    return [
        f"The {test} test was left out: the reference has fewer than two taxa of that rank."
        for test in settings.test
        if test not in done
    ]
