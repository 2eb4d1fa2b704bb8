"""Prefect flows. Each takes its settings as keywords and starts the services that it needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dendrolab.network.environment import prepare_environment

if TYPE_CHECKING:
    from dendrolab.flows.assign import assign_flow
    from dendrolab.flows.cells import cells_flow
    from dendrolab.flows.classify import classify_flow
    from dendrolab.flows.crossval import crossval_flow
    from dendrolab.flows.export import export_flow
    from dendrolab.flows.reproduce import reproduce_flow
    from dendrolab.flows.sweep import sweep_flow
    from dendrolab.runtime.services import services

__all__ = [
    "assign_flow",
    "cells_flow",
    "classify_flow",
    "crossval_flow",
    "export_flow",
    "reproduce_flow",
    "services",
    "sweep_flow",
]

prepare_environment()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'dendrolab.flows' has no attribute {name!r}")
    home = "runtime.services" if name == "services" else f"flows.{name.removesuffix('_flow')}"
    return getattr(import_module(f"dendrolab.{home}"), name)
