"""Experiment files: a flow's settings in TOML."""

import os
import tomllib
from itertools import takewhile
from pathlib import Path

from dendrolab.core.settings import FlowSettings
from dendrolab.errors import InputError
from dendrolab.io.catalogue import is_catalogued
from dendrolab.runtime.workflows import settings_class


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


def check_inputs(settings: FlowSettings) -> list[str]:
    """Refuse inputs that no run could read. Returns notes on patterns that match nothing yet."""
    notes = []
    for path in settings.input_paths():
        fixed = Path(*takewhile(lambda part: not {"*", "?"} & set(part), path.parts))
        if is_catalogued(str(path)) or os.access(path, os.R_OK):
            continue
        if not os.access(fixed, os.R_OK):
            cause = "cannot be read" if fixed.exists() else "no such file or folder"
            raise InputError(f"{fixed}: {cause}")
        if not any(fixed.glob(str(path.relative_to(fixed)).replace("[", "[[]"))):
            notes.append(f"nothing matches {path} yet, and runs will fail until something does")
    return notes
