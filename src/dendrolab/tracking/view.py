"""The runs table as users should first see it. MLflow hides params and metrics by default."""

import json
from dataclasses import dataclass

from dendrolab.tracking import tags

_TAG = "mlflow.sharedViewState."
_NAME_WIDTH = 310


@dataclass(frozen=True)
class View:
    """Columns that fit a window 1440 pixels wide. A run's name gives its data set and method."""

    title: str
    metrics: tuple[str, ...]
    params: tuple[str, ...] = ("dataset",)
    where: str = ""

    def layout(self) -> dict[str, object]:
        """In the form that MLflow's page keeps for itself, which is not documented."""
        chosen = {f"params.`{name}`": _width(name, least=110) for name in self.params}
        chosen |= {f"metrics.`{name}`": _width(name, least=70) for name in self.metrics}
        widths = {"attributes.`Run Name`": _NAME_WIDTH, **chosen}
        return {"selectedColumns": [*chosen], "columnOrder": [*widths], "columnWidths": widths}


def _width(heading: str, *, least: int) -> int:
    return max(least, 44 + 7 * len(heading))


VIEWS = {
    "sweep": View("Methods", ("selection_score", "coefficient", "silhouette", "k", "ari")),
    "drift": View(
        "Drift",
        ("k", "drift.ari", "drift.added", "drift.removed", "drift.moved"),
        params=(),
        where=f"tags.`{tags.SERIES}` LIKE '%'",
    ),
    "cells": View(
        "Cells", ("selection_score", "clusters", "stability", "silhouette", "ari"), params=()
    ),
    "crossval": View(
        "Cross-validation",
        ("genus_accuracy", "species_accuracy", "genus_overclassification_rate"),
        params=(),
    ),
    "assign": View("Assignment", ("items", "placed"), params=("dataset", "result")),
    "classify": View("Classification", ("queries", "named_family", "named_genus", "named_species")),
}


def view_of(flow: str) -> str:
    return flow if flow in VIEWS else "sweep"


def view_tags() -> dict[str, str]:
    """The experiment's tags that put these in the page's menu of saved views."""
    saved = {"mlflow.experimentKind": "custom_model_development"}
    for name, view in VIEWS.items():
        where = view.where or (f"tags.`{tags.FLOW}` = '{name}'" if name != "sweep" else "")
        state = json.dumps(view.layout() | {"searchFilter": where})
        saved[f"{_TAG}dendrolab-{name}"] = json.dumps(
            {"name": view.title, "createdAt": 0, "state": state}
        )
    return saved


def runs_table_link(front_page: str, experiment_id: str, view: str | None = None) -> str:
    # Without the workflow type, MLflow opens on its pages for language models.
    link = f"{front_page}#/experiments/{experiment_id}/runs?workflowType=machine_learning"
    return f"{link}&viewStateShareKey=dendrolab-{view}" if view else link
