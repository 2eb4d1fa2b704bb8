"""Logged runs as rows of a table."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.utils.search_utils import SearchUtils

from dendrolab.errors import InputError
from dendrolab.tracking import tags
from dendrolab.tracking.history import our_runs
from dendrolab.tracking.store import Store

Row = dict[str, object]

_SHORT_ID = 8
_METRICS = ("k", "clusters", "stability", "silhouette", "ari", "drift.ari")


def list_runs(
    store: Store,
    *,
    params: Mapping[str, str],
    status: str | None,
    answers: bool,
    experiment: str | None,
    where: str,
) -> Iterator[Row]:
    """Names are compared here rather than in the query, where a quote in one would be syntax."""
    try:
        SearchUtils.parse_search_filter(where)
    except MlflowException as error:
        raise InputError(f"--where {where!r}: {error.message}") from None
    experiment_id = store.find_experiment(experiment) if experiment else None
    for run in our_runs(store, experiment_id=experiment_id, where=where):
        if (
            params.items() <= run.data.params.items()
            and status in (None, run.info.status.lower())
            and not (answers and run.data.tags.get(tags.KIND) == "method")
        ):
            yield _row(run)


def _row(run: Run) -> Row:
    row: Row = {
        "run": short_id(run),
        "started": f"{datetime.fromtimestamp(run.info.start_time / 1000):%Y-%m-%d %H:%M}",
        "status": run.info.status,
        "name": run.info.run_name,
    }
    row |= {name: _number(run.data.metrics[name]) for name in _METRICS if name in run.data.metrics}
    if tags.CAUSE in run.data.tags:
        row["cause"] = run.data.tags[tags.CAUSE]
    return row


def short_id(run: Run) -> str:
    return str(run.info.run_id[:_SHORT_ID])


def _number(value: float) -> float:
    """MLflow returns counts as floats."""
    return int(value) if value.is_integer() and value > 1 else value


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
        **{name: _number(metrics[name]) for name in sorted(metrics) if "_by_" not in name},
    }
