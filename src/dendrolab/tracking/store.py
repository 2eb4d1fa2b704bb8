"""A connection to the workspace's MLflow store, or to the one that MLFLOW_TRACKING_URI names."""

import itertools
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from alembic.util import CommandError
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from dendrolab.errors import InputError, ServiceError, without_password
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking import tags
from dendrolab.tracking.local import artifact_root, prepare_store
from dendrolab.tracking.view import VIEW_TAGS

_PAGE = 50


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
        """Find or create the experiment. A deleted one blocks its name, so a number is added."""
        with self.errors(), FileLock(self.workspace.state("locks") / "experiments.lock"):
            for number in itertools.count(1):
                candidate = name if number == 1 else f"{name}-{number}"
                found = self.client.get_experiment_by_name(candidate)
                if found is None:
                    break
                if found.lifecycle_stage == "active":
                    return str(found.experiment_id)
            location = artifact_root(self.workspace) + uuid.uuid4().hex if self.is_local else None
            return self.client.create_experiment(candidate, location, tags=VIEW_TAGS)

    def find_experiment(self, name: str) -> str:
        with self.errors():
            found = self.client.get_experiment_by_name(name)
        if found is None:
            raise InputError(f"there is no experiment {name!r}")
        return str(found.experiment_id)

    def search(
        self, wanted_tags: dict[str, str], *, experiment_id: str | None = None, where: str = ""
    ) -> Iterator[Run]:
        """Runs, newest first. `wanted_tags` holds our own ids and digests, never users' text."""
        clauses = [f"tags.`{name}` = '{value}'" for name, value in wanted_tags.items()]
        query = " AND ".join(filter(None, [*clauses, where]))
        with self.errors():
            experiments = (
                [experiment_id]
                if experiment_id
                else [found.experiment_id for found in self.client.search_experiments()]
            )
            token = None
            while experiments:
                page = self.client.search_runs(
                    experiments, query, max_results=_PAGE, page_token=token
                )
                yield from page
                if not (token := page.token):
                    break

    def close_runs_of(self, owner: str) -> None:
        """Mark as killed the runs that a dead process left open."""
        with self.errors():
            for run in list(
                self.search({tags.OWNER: owner}, where="attributes.status = 'RUNNING'")
            ):
                self.client.set_terminated(run.info.run_id, "KILLED")
