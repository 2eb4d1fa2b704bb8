"""The logged runs for a notebook."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from dendrolab.io.text import FilePath
from dendrolab.tracking import tags

if TYPE_CHECKING:
    from mlflow.entities import Run

_COLUMNS = ["run", "started", "status", "name", "experiment", "flow", "role", "cause"]


def load_runs(workspace: FilePath = ".", *, experiment: str | None = None) -> pd.DataFrame:
    """The runs that were logged in a workspace, newest first, read without starting a server.

    Time grows with the number of runs, after the seconds that importing MLflow takes.

    Parameters
    ----------
    workspace
        The folder that holds `mlruns/`. If MLFLOW_TRACKING_URI is set, that store is read.
    experiment
        Only the runs of this MLflow experiment.

    Returns
    -------
    A row per run, indexed by its id: `started`, `status`, `name`, `experiment`, `flow`, `role`
    ("method", or "answer" for a data set's own run) and `cause` of failure; then a column per
    param, as text, and per metric. A param that shares a metric's name is `param.NAME`.

    Examples
    --------
    >>> from dendrolab import load_runs
    >>> from dendrolab.flows import sweep_flow
    >>> _ = sweep_flow(inputs="globins", first=20, metric="self", linkage="average")
    >>> sorted(load_runs().query("role == 'method'")["algorithm"])
    ['agnes', 'hclust']
    """
    from dendrolab.tracking.history import open_history, our_runs

    store = open_history(Path(workspace))
    experiment_id = store.find_experiment(experiment) if experiment else None
    runs = list(our_runs(store, experiment_id=experiment_id))
    with store.errors():
        names = {
            key: store.client.get_experiment(key).name
            for key in {run.info.experiment_id for run in runs}
        }
    facts = pd.DataFrame([_facts(run, names) for run in runs], columns=_COLUMNS)
    # A series is logged as a metric whose value is that of its last step, which means nothing.
    metrics = pd.DataFrame([run.data.metrics for run in runs]).filter(regex="^(?!.*_by_)")
    params = pd.DataFrame([run.data.params for run in runs])
    params = params.rename(columns={name: f"param.{name}" for name in [*facts, *metrics]})
    table = pd.concat([facts, params.sort_index(axis=1), metrics.sort_index(axis=1)], axis=1)
    return table.set_index("run")


def _facts(run: "Run", experiments: dict[str, str]) -> list[object]:
    info = run.info
    started = pd.Timestamp(info.start_time, unit="ms", tz="UTC")
    tagged = map(run.data.tags.get, (tags.FLOW, tags.KIND, tags.CAUSE))
    return [
        info.run_id,
        started,
        info.status,
        info.run_name,
        experiments[info.experiment_id],
        *tagged,
    ]
