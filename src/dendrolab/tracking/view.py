"""The runs table as users should first see it. MLflow hides params and metrics by default."""

import json
import logging
import os
import sys
import warnings
from typing import TYPE_CHECKING, cast

from dendrolab.network.loopback import Application
from dendrolab.tracking.local import artifact_root

if TYPE_CHECKING:
    from dendrolab.tracking.store import Store

_NAME = "dendrolab"
_PARAMS = ("metric", "algorithm", "linkage")
_METRICS = ("k", "silhouette", "cophenetic", "coefficient", "ari")

VIEW_TAGS = {
    "mlflow.experimentKind": "custom_model_development",
    f"mlflow.sharedViewState.{_NAME}": json.dumps(
        {
            "selectedColumns": [
                "attributes.`Dataset`",
                *(f"params.`{name}`" for name in _PARAMS),
                *(f"metrics.`{name}`" for name in _METRICS),
            ],
            "orderByKey": "attributes.start_time",
            "orderByAsc": False,
        }
    ),
}


def runs_table_link(server: str, experiment_id: str) -> str:
    # Without the workflow type, MLflow opens on its pages for language models.
    query = f"workflowType=machine_learning&viewStateShareKey={_NAME}"
    return f"{server.rstrip('/')}/#/experiments/{experiment_id}/runs?{query}"


def mlflow_application(store: "Store") -> Application:
    """MLflow's UI and API, to serve from this process: `mlflow ui` would start sixteen."""
    from mlflow.server import constants

    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = store.uri
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = artifact_root(store.workspace)
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ["MLFLOW_ENABLE_AI_GATEWAY"] = "false"
    with warnings.catch_warnings(action="ignore"):  # Of what MLflow uses that is deprecated.
        from mlflow.server.fastapi_app import app

    # The page's first requests race to import this optional module, and fail on it half loaded.
    sys.modules["mlflow.server.auth"] = None  # type: ignore[assignment]
    # MLflow logs as errors the features that its page merely probes for.
    logging.getLogger("mlflow").setLevel(logging.CRITICAL)
    return cast(Application, app)
