"""Imports point one way, so the numerical packages work alone and start fast."""

import ast
import subprocess
import sys

import pytest

from dendrolab.cluster.registry import ALGORITHMS
from dendrolab.distance.registry import FEATURE_METRICS, SCORE_METRICS, SEQUENCE_METRICS
from support import REPOSITORY

SOURCE = REPOSITORY / "src" / "dendrolab"
NUMERICAL = ("core", "align", "distance", "cluster", "validate", "grouping")
LAYERS = (
    *("data", "core", "io", "storage", "network"),
    *("align", "distance", "cluster", "validate", "grouping", "embed", "report", "tracking"),
    *("sweep", "cells", "taxonomy", "study", "runtime", "tasks", "flows", "cli"),
)
PACKAGES = {
    folder.name: folder
    for folder in (*SOURCE.iterdir(), *(REPOSITORY / name for name in ("data", "flows", "tasks")))
    if (folder / "__init__.py").exists()
}


def imports_of(package):
    for path in PACKAGES[package].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_earlier_ones_so_there_is_no_cycle(package):
    ours = {name.split(".")[1] for name in imports_of(package) if name.startswith("dendrolab.")}
    assert ours <= {"errors", "parallel", *LAYERS[: LAYERS.index(package) + 1]}


@pytest.mark.parametrize(
    ("imported", "allowed"),
    [
        ("mlflow", {"tracking"}),
        ("matplotlib", {"report", "sweep", "cells", "taxonomy"}),
        ("torch", {"embed"}),
        ("prefect", {"runtime", "tasks", "flows"}),
    ],
)
def test_who_may_import(imported, allowed):
    users = {
        package
        for package in PACKAGES
        if any(f"{name}.".startswith(f"{imported}.") for name in imports_of(package))
    }
    assert users and users <= allowed


def loaded_by(script):
    listing = f"{script}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())


def test_the_numerical_packages_load_no_service_and_no_plotting():
    modules = (
        f"dendrolab.{package}.{path.stem}"
        for package in (*NUMERICAL, "io")
        for path in PACKAGES[package].glob("[a-z]*.py")
    )
    loaded = loaded_by(f"from dendrolab import *; import {', '.join(modules)}")
    assert not loaded & {"prefect", "mlflow", "matplotlib"}


def test_every_registry_entry_loads():
    registries = (SCORE_METRICS, SEQUENCE_METRICS, FEATURE_METRICS, ALGORITHMS)
    assert all(entry.load() and entry.help for each in registries for entry in each.values())


def test_help_loads_nothing_heavy():
    loaded = loaded_by("import dendrolab.cli; dendrolab.cli.build_app([])")
    assert not loaded & {"numpy", "pydantic", "prefect", "mlflow", "rich"}


def test_no_commands_help_loads_numpy():
    loaded = loaded_by("from dendrolab.cli import *; [build_app([name]) for name in COMMANDS]")
    assert "numpy" not in loaded
