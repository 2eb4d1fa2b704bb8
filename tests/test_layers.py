"""Imports point one way, so the numerical packages work alone and start fast."""

import ast
import subprocess
import sys

import pytest

from support import REPOSITORY

SOURCE = REPOSITORY / "src" / "dendrolab"
NUMERICAL = ("core", "align", "distance", "cluster", "validate", "grouping")
PACKAGES = {
    folder.name: folder
    for folder in (*SOURCE.iterdir(), REPOSITORY / "flows", REPOSITORY / "tasks")
    if (folder / "__init__.py").exists()
}


def imports_of(package):
    for path in PACKAGES[package].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("imported", "allowed"),
    [
        ("mlflow", {"tracking"}),
        ("matplotlib", {"report", "sweep", "cells"}),
        ("prefect", {"runtime", "tasks", "flows"}),
        ("dendrolab.tasks", {"tasks", "flows"}),
        ("dendrolab.flows", {"flows", "cli"}),
        ("dendrolab.cli", {"cli"}),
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


def test_help_loads_nothing_heavy():
    loaded = loaded_by("import dendrolab.cli; dendrolab.cli.build_app([])")
    assert not loaded & {"numpy", "pydantic", "prefect", "mlflow", "rich"}
