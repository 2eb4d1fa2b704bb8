"""A whole experiment, read back: each data set against each method, and drift over time."""

from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatch
from math import isnan, nan

from mlflow.entities import Run

from dendrolab.report.experiment import Grid, History, Overview
from dendrolab.tracking import tags
from dendrolab.tracking.history import our_runs
from dendrolab.tracking.listing import Row, count_or_number, short_id
from dendrolab.tracking.store import Store, resembles

_FINISHED = "attributes.status = 'FINISHED'"
_MEASURES = (
    *("selection_score", "stability", "silhouette", "coefficient", "cophenetic", "ari"),
    *("k", "clusters", "*_accuracy", "*_overclassification_rate", "named_*"),
)
_OF_AN_ANSWER = ("items", "cells", "k", "clusters", "support", "stability", "ari")
_OF_DRIFT = ("items", "k", "drift.ari", "drift.added", "drift.removed", "drift.moved")
_HEADINGS = {"k": "clusters", "cells": "items", "drift.ari": "agreement"}


def read_overview(store: Store, experiment_id: str) -> Overview:
    def finished(*clauses: str) -> Iterator[Run]:
        where = " AND ".join([_FINISHED, *clauses])
        return our_runs(store, experiment_id=experiment_id, where=where)

    answers = list(finished(f"tags.`{tags.KIND}` = 'answer'"))
    newest: dict[tuple[str, str], Run] = {}
    for run in (*answers, *finished(f"tags.`{tags.KIND}` IS NULL")):
        if "dataset" in run.data.params:
            newest.setdefault((run.data.tags[tags.FLOW], run.data.params["dataset"]), run)

    methods: dict[str, dict[tuple[str, str], Run]] = {}
    for (flow, dataset), latest in newest.items():
        # Methods can be compared only on one version of the data.
        same = {name: latest.data.tags.get(name) for name in (tags.FLOW, tags.DIGEST)}
        clauses = (resembles(f"tags.`{name}`", value) for name, value in same.items() if value)
        for run in finished(resembles("params.dataset", dataset), *clauses):
            if run.data.params["dataset"] == dataset and run.info.run_name != dataset:
                methods.setdefault(flow, {}).setdefault((_method_of(run), dataset), run)

    current = [run for run in newest.values() if tags.KIND in run.data.tags]
    with store.errors():
        name = store.client.get_experiment(experiment_id).name
    return Overview(
        name,
        answers=[
            {"data set": run.data.params["dataset"], "chosen method": _method_of(run), **row}
            for run, row in zip(current, _rows(current, _OF_AN_ANSWER), strict=True)
        ],
        grids={flow: list(_grids(runs, current)) for flow, runs in methods.items()},
        histories=list(_histories(answers)),
    )


def _method_of(run: Run) -> str:
    named = run.info.run_name.removeprefix(f"{run.data.params['dataset']} ")
    return str(run.data.params.get("recommended", named))


def _rows(runs: list[Run], names: tuple[str, ...]) -> list[Row]:
    """When each run was made, and those of these metrics that any of them has."""
    rows: list[Row] = []
    present = [name for name in names if any(name in run.data.metrics for run in runs)]
    for run in runs:
        row: Row = {
            "started": datetime.fromtimestamp(run.info.start_time // 1000),
            "run": short_id(run),
        }
        for name in present:
            heading = _HEADINGS.get(name, name.removeprefix("drift."))
            if name in run.data.metrics or heading not in row:
                row[heading] = count_or_number(name, run.data.metrics.get(name, nan))
        rows.append(row)
    return rows


def _grids(runs: dict[tuple[str, str], Run], answers: list[Run]) -> Iterator[Grid]:
    chosen = {(_method_of(run), run.data.params["dataset"]) for run in answers}
    logged = sorted({name for run in runs.values() for name in run.data.metrics})
    for measure in (name for pattern in _MEASURES for name in logged if fnmatch(name, pattern)):
        values = {
            cell: count_or_number(measure, run.data.metrics[measure])
            for cell, run in runs.items()
            if not isnan(run.data.metrics.get(measure, nan))
        }
        if values:
            yield Grid(measure, values, chosen)


def _histories(answers: list[Run]) -> Iterator[History]:
    """Each run names the one that its drift was measured from."""
    unseen = {run.info.run_id: run for run in answers}
    for last in answers:
        chain, link = [], last.info.run_id
        while run := unseen.pop(link, None):
            chain.append(run)
            link = run.data.tags.get(tags.PREVIOUS)
        if len(chain) > 1:
            yield History(last.info.run_name, _rows(chain, _OF_DRIFT))
