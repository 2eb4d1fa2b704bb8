"""What the source imports is declared, and private names of the services stay in one place."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement

from support import REPOSITORY

SOURCES = [path for top in ("src", "flows", "tasks") for path in (REPOSITORY / top).rglob("*.py")]
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
PRIVATE = re.compile(
    r"mlflow\.(store|server|utils)|prefect\.(server|events\.worker|logging\.handlers)"
    r"|(mlflow|prefect)\..*\b_"
)


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_imported_package_is_declared():
    extras = (line for lines in PROJECT["optional-dependencies"].values() for line in lines)
    declared = {Requirement(line).name for line in (*PROJECT["dependencies"], *extras)}
    providers = packages_distributions()
    imported = {name.partition(".")[0] for path in SOURCES for name in imported_by(path)}
    undeclared = {
        name
        for name in imported - sys.stdlib_module_names - {"dendrolab"}
        if not declared & {found.lower().replace("_", "-") for found in providers.get(name, [name])}
    }
    assert undeclared == set()


def test_private_names_of_the_services_have_one_module_each():
    users = {path.name for path in SOURCES if any(map(PRIVATE.match, imported_by(path)))}
    assert users == {"mlflow_internals.py", "prefect_internals.py"}
