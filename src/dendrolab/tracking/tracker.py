"""Logging records as flat MLflow runs. Only a flow's own process does this."""

import json
import platform
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run, RunTag

from dendrolab.core.record import Files, Record
from dendrolab.errors import ServiceError, describe, unmasked_interrupts
from dendrolab.storage.atomic import write_files
from dendrolab.storage.fingerprint import code_version, library_versions
from dendrolab.tracking import tags
from dendrolab.tracking.keys import mlflow_keys
from dendrolab.tracking.mlflow_internals import log_folder
from dendrolab.tracking.store import Store

_MOST_IN_A_TAG = 4000
_MOST_IN_A_DIGEST = 36


@dataclass(frozen=True)
class Origin:
    """The flow run that is logging. Its paths are relative to `folder`."""

    flow: str
    flow_run_id: str
    owner: str
    settings: dict[str, Any]
    folder: str
    checksums: dict[str, str]


class Tracker:
    def __init__(self, store: Store, experiment: str, origin: Origin) -> None:
        self.store = store
        self.experiment_id = store.experiment_id(experiment)
        versions = {name: version(name) for name in ("dendrolab", "mlflow", "prefect")}
        versions |= library_versions() | {"python": platform.python_version()}
        self._tags = {
            tags.FLOW: origin.flow,
            tags.FLOW_RUN: origin.flow_run_id,
            tags.OWNER: origin.owner,
            tags.FORMAT: tags.FORMAT_VERSION,
            tags.CODE: code_version(),
            tags.VERSIONS: ", ".join(f"{name} {versions[name]}" for name in versions),
        }
        recipe = {
            "flow": origin.flow,
            "folder": origin.folder,
            "settings": origin.settings,
            "checksums": origin.checksums,
        }
        self._settings_file = {tags.SETTINGS_FILE: json.dumps(recipe, indent=2).encode()}

    def log(self, record: Record) -> None:
        with self.running(record):
            pass

    def log_failure(self, record: Record, error: Exception) -> None:
        with suppress(type(error)), self.running(record):
            raise error

    @contextmanager
    def running(self, record: Record) -> Iterator[Callable[[Record], None]]:
        """Keep a run open while its work is done; the function yielded adds to it.

        An error in the block fails the run with its cause.
        """
        client = self.store.client
        with self.store.errors():
            run = client.create_run(
                self.experiment_id, tags=self._tags | record.tags, run_name=record.name[:250]
            )
        run_id = run.info.run_id
        try:
            with unmasked_interrupts():
                self._add(run, replace(record, files=record.files | self._settings_file))
                yield lambda more: self._add(run, more)
        except BaseException as error:
            # If the store is what failed, the next command closes the run.
            with suppress(ServiceError), self.store.errors():
                client.set_tag(run_id, tags.CAUSE, describe(error)[:_MOST_IN_A_TAG])
                client.set_terminated(
                    run_id, "FAILED" if isinstance(error, Exception) else "KILLED"
                )
            raise
        with self.store.errors():
            client.set_terminated(run_id)

    def _add(self, run: Run, record: Record) -> None:
        run_id = run.info.run_id
        now = int(time.time() * 1000)
        points = [(name, 0, value) for name, value in record.metrics.items()]
        for name, series in record.series.items():
            points += [(name, step, value) for step, value in series.items()]
        key = mlflow_keys({*record.metrics, *record.series, *record.params})
        with self.store.errors():
            self.store.client.log_batch(
                run_id,
                metrics=[Metric(key[name], float(y), now, int(x)) for name, x, y in points],
                params=[Param(key[name], str(value)) for name, value in record.params.items()],
                tags=[
                    RunTag(name, value)
                    for name, value in record.tags.items() - run.data.tags.items()
                ],
            )
            if tags.DIGEST in record.tags:
                self.store.client.log_inputs(run_id, [_input_of(record)])
            self._log_files(run, record.files)

    def _log_files(self, run: Run, files: Files) -> None:
        # The UI previews text only under an ending that it knows.
        named = {re.sub(r"\.nwk$", ".nwk.txt", name): files[name] for name in files}
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), named)
            log_folder(run, folder, self.store.uri)


def _input_of(record: Record) -> DatasetInput:
    dataset = Dataset(
        name=str(record.params.get("dataset", record.name)),
        digest=record.tags[tags.DIGEST][:_MOST_IN_A_DIGEST],
        source_type="local",
        source=json.dumps({"uri": record.tags.get(tags.SOURCE, "")}),
    )
    return DatasetInput(dataset, tags=[])
