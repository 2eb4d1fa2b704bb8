"""The names of MLflow that have no public equal. They are why its minor version is pinned."""

import json
import logging
import os
import sys
import warnings
from collections.abc import Mapping
from importlib.resources import files
from typing import cast

from alembic.script import ScriptDirectory
from mlflow.entities import Run
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from dendrolab.network.loopback import Application


def latest_schema_revision() -> str | None:
    return ScriptDirectory(str(files("mlflow.store.db_migrations"))).get_current_head()


def create_store(uri: str, artifact_root: str) -> None:
    """The client would root the default experiment in the current folder."""
    SqlAlchemyStore(uri, artifact_root)


def log_folder(run: Run, folder: str, tracking_uri: str) -> None:
    """The client's own method would first read the whole run back."""
    get_artifact_repository(run.info.artifact_uri, tracking_uri).log_artifacts(folder)


def index_page() -> str:
    return (files("mlflow") / "server/js/build/index.html").read_text(encoding="utf-8")


def browser_settings(layouts: Mapping[str, object]) -> dict[str, str]:
    """The page's local storage, with a layout of the runs table for each experiment's id."""
    settings: dict[str, object] = {
        "mlflow.workflowType_v1": "machine_learning",
        # Otherwise its panel opens over a quarter of the table.
        "mlflow.assistant.fab.autoOpenedOnFirstLoad_v1": True,
    }
    for experiment, layout in layouts.items():
        settings[f'MLflowLocalStorage-1.1-ExperimentPage-["{experiment}"]-ReactComponentState'] = (
            layout
        )
    return {key: json.dumps(value) for key, value in settings.items()}


def server_application(uri: str, artifact_root: str) -> Application:
    """MLflow's UI and API, to serve from this process: `mlflow ui` would start sixteen."""
    from mlflow.server import constants

    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = uri
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = artifact_root
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ["MLFLOW_ENABLE_AI_GATEWAY"] = "false"
    with warnings.catch_warnings(action="ignore"):  # Of what MLflow uses that is deprecated.
        from mlflow.server.fastapi_app import app

    # The page's first requests race to import this optional module, and fail on it half loaded.
    sys.modules["mlflow.server.auth"] = None  # type: ignore[assignment]
    # MLflow logs as errors the features that its page merely probes for.
    logging.getLogger("mlflow").setLevel(logging.CRITICAL)
    return cast(Application, app)
