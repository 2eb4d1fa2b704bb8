"""A connection to the workspace's MLflow store, or to the one that MLFLOW_TRACKING_URI names."""

import os
import re
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from alembic.util import CommandError
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from dendrolab.errors import InputError, ServiceError, without_password
from dendrolab.storage.outputs import numbered
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking import tags
from dendrolab.tracking.local import artifact_root, prepare_store
from dendrolab.tracking.view import view_tags

PAGE = 50


def resembles(field: str, text: str) -> str:
    """A clause that finds the user's `text`, and perhaps more: the caller must compare again.

    MLflow's filters have no escapes, so what could be syntax is matched by a wildcard.
    """
    return f"{field} LIKE '{re.sub(r'[^A-Za-z0-9 .-]', '_', text)}'"


def _paged(search: Callable[..., Any]) -> Iterator[Any]:
    yield from (page := search())
    while page.token:
        yield from (page := search(page_token=page.token))


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.uri = os.environ.get("MLFLOW_TRACKING_URI", "")
        self.is_local = not self.uri
        with self.errors():
            if self.is_local:
                self.uri = prepare_store(workspace)
            self.client = MlflowClient(self.uri)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn the store's many kinds of failure into one line."""
        try:
            yield
        except (MlflowException, SQLAlchemyError, CommandError, sqlite3.Error, OSError) as error:
            where = self.workspace.mlruns if self.is_local else without_password(self.uri)
            cause: BaseException = error
            while deeper := cause.__cause__ or cause.__context__:
                cause = deeper
            reason = without_password(str(cause)).strip().partition("\n")[0]
            raise ServiceError(f"the MLflow store at {where} cannot be used: {reason}") from error

    def experiment_id(self, name: str) -> str:
        """Find or create the experiment."""
        with self.errors(), FileLock(self.workspace.state("locks") / "experiments.lock"):
            name, found = self._active_experiment(name)
            location = artifact_root(self.workspace) + uuid.uuid4().hex if self.is_local else None
            return found or self.client.create_experiment(name, location, tags=view_tags())

    def find_experiment(self, name: str) -> str:
        with self.errors():
            _, found = self._active_experiment(name)
        if found is None:
            raise InputError(f"there is no experiment {name!r}")
        return found

    def _active_experiment(self, name: str) -> tuple[str, str | None]:
        """Its name and any id. A deleted experiment blocks its name, so a number is added."""
        for candidate in numbered(name):
            found = self.client.get_experiment_by_name(candidate)
            if found is None or found.lifecycle_stage == "active":
                break
        return candidate, found.experiment_id if found else None

    def add_views(self, experiment_id: str) -> None:
        """For an experiment that an earlier version made. A read-only one opens without."""
        with suppress(ServiceError), self.errors():
            present = self.client.get_experiment(experiment_id).tags
            for name, value in view_tags().items():
                if name not in present:
                    self.client.set_experiment_tag(experiment_id, name, value)

    def check_filter(self, where: str) -> None:
        with self.errors():
            try:
                self.client.search_runs(["0"], where, max_results=1)
            except MlflowException as error:
                if error.error_code != "INVALID_PARAMETER_VALUE":
                    raise
                raise InputError(f"--where {where!r}: {error.message}") from None

    def search(
        self,
        wanted_tags: dict[str, str],
        *,
        experiment_id: str | None = None,
        where: str = "",
        page: int = PAGE,
    ) -> Iterator[Run]:
        """Runs, newest first. `wanted_tags` holds our own ids and digests, never users' text.

        They are fetched `page` at a time.
        """
        clauses = [f"tags.`{name}` = '{value}'" for name, value in wanted_tags.items()]
        query = " AND ".join(filter(None, [*clauses, where]))
        with self.errors():
            ids = [experiment_id] if experiment_id else self.experiment_ids()
            if ids:
                yield from _paged(partial(self.client.search_runs, ids, query, max_results=page))

    def experiment_ids(self) -> list[str]:
        """Newest first."""
        return [found.experiment_id for found in _paged(self.client.search_experiments)]

    def close_runs_of(self, owner: str) -> None:
        """Mark as killed the runs that a dead process left open."""
        with self.errors():
            for run in list(
                self.search({tags.OWNER: owner}, where="attributes.status = 'RUNNING'")
            ):
                self.client.set_terminated(run.info.run_id, "KILLED")
