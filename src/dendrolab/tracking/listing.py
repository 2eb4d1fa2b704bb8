"""Logged runs as rows of a table."""

import heapq
from collections.abc import Iterator, Mapping
from datetime import datetime

from mlflow.entities import Run

from dendrolab.tracking import tags
from dendrolab.tracking.history import our_runs
from dendrolab.tracking.store import Store, resembles

Row = dict[str, object]

_SHORT_ID = 8
_METRICS = ("k", "clusters", "stability", "silhouette", "ari", "drift.ari")
_COUNTS = ("k", "clusters", "drift.added", "drift.removed", "drift.moved")


def list_runs(
    store: Store,
    *,
    params: Mapping[str, str],
    status: str | None,
    answers: bool,
    experiment: str | None,
    where: str,
) -> Iterator[Row]:
    """Newest first. The store narrows the search, so that its size hardly matters."""
    if where:
        store.check_filter(where)
    experiment_id = store.find_experiment(experiment) if experiment else None
    clauses = [resembles(f"params.{name}", value) for name, value in params.items()]
    clauses += [f"attributes.status = '{status.upper()}'"] if status else []
    kind = f"tags.`{tags.KIND}`"
    # A filter has no OR, and `!=` leaves out the runs that lack the tag.
    choices = [f"{kind} != 'method'", f"{kind} IS NULL"] if answers else [""]
    queries = (" AND ".join(filter(None, [*clauses, choice, where])) for choice in choices)
    searches = [our_runs(store, experiment_id=experiment_id, where=query) for query in queries]
    for run in heapq.merge(*searches, key=lambda run: -run.info.start_time):
        if params.items() <= run.data.params.items():
            yield _row(run)


def _row(run: Run) -> Row:
    row: Row = {
        "run": short_id(run),
        "started": f"{datetime.fromtimestamp(run.info.start_time / 1000):%Y-%m-%d %H:%M}",
        "status": run.info.status,
        "name": run.info.run_name,
    }
    row |= {
        name: count_or_number(name, run.data.metrics[name])
        for name in _METRICS
        if name in run.data.metrics
    }
    if tags.CAUSE in run.data.tags:
        row["cause"] = run.data.tags[tags.CAUSE]
    return row


def short_id(run: Run) -> str:
    return str(run.info.run_id[:_SHORT_ID])


def count_or_number(name: str, value: float) -> float:
    """MLflow returns counts as floats."""
    return int(value) if value.is_integer() and (value > 1 or name in _COUNTS) else value


def differences(first: Run, second: Run) -> list[Row]:
    """A row for the input, and for each param and metric, where the two runs differ."""
    values = [_comparable(run) for run in (first, second)]
    return [
        {"what": name, "A": values[0].get(name), "B": values[1].get(name)}
        for name in dict.fromkeys([*values[0], *values[1]])
        # NaN differs from itself.
        if str(values[0].get(name)) != str(values[1].get(name))
    ]


def _comparable(run: Run) -> Row:
    metrics = run.data.metrics
    return {
        "input sha256": run.data.tags.get(tags.DIGEST, "")[:12],
        "code version": run.data.tags.get(tags.CODE),
        **dict(sorted(run.data.params.items())),
        **{
            name: count_or_number(name, metrics[name])
            for name in sorted(metrics)
            if "_by_" not in name
        },
    }
