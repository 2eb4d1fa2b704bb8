"""Where each workflow's settings are found. `--help` loads this, so it must stay light."""

from importlib import import_module

from dendrolab.core.settings import FlowSettings
from dendrolab.errors import unknown_choice

_SETTINGS_OF_FLOWS = {
    "sweep": ("sweep", "SweepSettings"),
    "assign": ("sweep.reuse", "AssignSettings"),
    "export": ("sweep.reuse", "ExportSettings"),
    "reproduce": ("study", "ReproduceSettings"),
    "cells": ("cells", "CellsSettings"),
    "classify": ("taxonomy", "ClassifySettings"),
    "crossval": ("taxonomy", "CrossvalSettings"),
}


def settings_class(flow: str) -> type[FlowSettings]:
    if flow not in _SETTINGS_OF_FLOWS:
        raise unknown_choice("flow", flow, _SETTINGS_OF_FLOWS)
    package, name = _SETTINGS_OF_FLOWS[flow]
    found: type[FlowSettings] = getattr(import_module(f"dendrolab.{package}.settings"), name)
    return found
