"""Switches that Prefect and MLflow read once, when they are imported."""

import os

LOOPBACK = "127.0.0.1"

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}

_DEFAULTS = {
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # The flow's log still reaches the Prefect server.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    # The stock back-off takes minutes to admit that a server is gone.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "PREFECT_CLIENT_MAX_RETRIES": "2",
}


def prepare_environment() -> None:
    """Turn telemetry off and logs down. Child processes inherit this."""
    os.environ.update(NO_TELEMETRY)
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    # A proxy cannot reach this machine's loopback, and should not see its traffic.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or "localhost"
    if LOOPBACK not in direct and direct != "*":
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{direct},{LOOPBACK}"
