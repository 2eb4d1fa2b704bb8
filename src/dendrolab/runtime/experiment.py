"""Experiment files: a flow's settings in TOML."""

import tomllib
from importlib import import_module
from pathlib import Path

from dendrolab.core.settings import FlowSettings
from dendrolab.errors import InputError, unknown_choice

_SETTINGS_OF_FLOWS = {
    "sweep": ("sweep", "SweepSettings"),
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


def read_experiment(path: Path, *, flow: str = "sweep") -> FlowSettings:
    """Read the settings of the flow that the file names, or else of `flow`.

    Keys are the flags' names. Paths are relative to the file, and its name names the MLflow
    experiment unless it says otherwise.
    """
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        options = {name.replace("-", "_"): value for name, value in table.items()}
        named = str(options.pop("flow", flow))
        kind = settings_class("sweep" if named == "run" else named)
        return kind.from_options({"experiment": path.stem} | options).read_from(path.parent)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
