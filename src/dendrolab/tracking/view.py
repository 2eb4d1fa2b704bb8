"""The runs table as users should first see it. MLflow hides params and metrics by default."""

import json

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


def runs_table_link(front_page: str, experiment_id: str) -> str:
    # Without the workflow type, MLflow opens on its pages for language models.
    query = f"workflowType=machine_learning&viewStateShareKey={_NAME}"
    return f"{front_page}#/experiments/{experiment_id}/runs?{query}"
