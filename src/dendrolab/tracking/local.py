"""The default store: an SQLite database and artifacts in the workspace's `mlruns/`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy
from filelock import FileLock
from mlflow.db import commands

from dendrolab.storage.databases import back_up, create_database
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking.mlflow_internals import create_store, latest_schema_revision

_ARTIFACTS = "/mlruns/artifacts/"


def artifact_root(workspace: Workspace) -> str:
    return workspace.root.as_uri().rstrip("/") + _ARTIFACTS


def prepare_store(workspace: Workspace) -> str:
    """Create, upgrade or re-home the store as needed, and return its tracking URI."""
    database = workspace.database
    workspace.mlruns.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.state("locks") / "store.lock"):
        if not database.exists():
            create_database(database, "mlflow", _build)
        with closing(sqlite3.connect(database, timeout=60)) as connection:
            (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
            if revision != latest_schema_revision():
                _upgrade(database, revision)
            _rehome_artifacts(connection, artifact_root(workspace))
    return _uri(database)


def _uri(database: Path) -> str:
    return sqlalchemy.URL.create("sqlite", database=str(database)).render_as_string()


def _build(database: Path) -> None:
    create_store(_uri(database), database.parent.as_uri() + _ARTIFACTS)


def _upgrade(database: Path, revision: str) -> None:
    """MLflow's upgrades are one-way, so the old store is kept beside the new."""
    backup = database.with_name(f"mlflow.before-upgrade-{revision}.db")
    if not backup.exists():  # One that exists is from before an interrupted upgrade.
        partial = backup.with_suffix(".partial")
        back_up(database, partial)
        partial.replace(backup)
    commands.main(["upgrade", _uri(database)], standalone_mode=False)


def _rehome_artifacts(connection: sqlite3.Connection, root: str) -> None:
    """MLflow stores absolute locations, which a moved or copied workspace leaves behind."""
    locations = connection.execute("SELECT artifact_location FROM experiments").fetchall()
    old_roots = {
        location.rpartition(_ARTIFACTS)[0] + _ARTIFACTS
        for (location,) in locations
        if location.startswith(("file:", "/")) and _ARTIFACTS in location
    }
    with connection:
        for old in old_roots - {root}:
            for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
                connection.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old)) = :old",
                    {"old": old, "new": root},
                )
