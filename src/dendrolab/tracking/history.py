"""Reading logged runs back."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow.entities import Run

from dendrolab.core.results import LEVELS, REMOTE
from dendrolab.core.tree import Tree
from dendrolab.errors import InputError
from dendrolab.io.newick import read_newick
from dendrolab.io.tables import read_table
from dendrolab.storage.liveness import dead_owners
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking import tags
from dendrolab.tracking.store import PAGE, Store, resembles

_TREE_FILES = ("tree.nwk.txt", "recommended.nwk.txt")
_START_OF_AN_ID = re.compile("[0-9a-f]{4,}")


def open_history(folder: Path | None) -> Store:
    """The store of a workspace that has one, with the runs of killed commands closed."""
    workspace = Workspace(folder or Path())
    if not (os.environ.get("MLFLOW_TRACKING_URI") or workspace.database.exists()):
        raise InputError(
            f"nothing has been run in {workspace.root}; give --workspace, or try `dendrolab demo`"
        )
    store = Store(workspace)
    for owner in dead_owners(workspace):
        store.close_runs_of(owner)
    return store


def our_runs(
    store: Store, *, experiment_id: str | None = None, where: str = "", page: int = PAGE
) -> Iterator[Run]:
    """The runs that this program logged, newest first. `where` is in MLflow's search syntax."""
    ours = f"tags.`{tags.FLOW}` LIKE '%'"
    query = f"{ours} AND {where}" if where else ours
    return store.search({}, experiment_id=experiment_id, where=query, page=page)


def chosen_experiment(store: Store, name: str | None) -> str:
    """The id of the experiment of this name, or else of the one that was used last."""
    if name:
        return store.find_experiment(name)
    return next((run.info.experiment_id for run in our_runs(store, page=1)), "0")


def last_flow(store: Store, experiment_id: str) -> str:
    runs = our_runs(store, experiment_id=experiment_id, page=1)
    return next((run.data.tags[tags.FLOW] for run in runs), "")


def find_run(store: Store, reference: str) -> Run:
    """The run with this id or this start of an id, or else the newest with this name."""
    if _START_OF_AN_ID.fullmatch(reference):
        by_id = list(our_runs(store, where=f"attributes.run_id LIKE '{reference}%'"))
        if len(by_id) > 1:
            raise InputError(f"{len(by_id)} runs have an id that starts with {reference}")
        if by_id:
            return by_id[0]
    for run in our_runs(store, where=resembles("attributes.run_name", reference)):
        if run.info.run_name == reference:
            return run
    raise InputError(f"there is no run {reference!r}; `dendrolab runs` lists them")


def finished_runs(store: Store, experiment_id: str, wanted_tags: dict[str, str]) -> Iterator[Run]:
    """Newest first."""
    finished = "attributes.status = 'FINISHED'"
    return store.search(wanted_tags, experiment_id=experiment_id, where=finished)


def location_of(store: Store, file: Path | None) -> str:
    """A data set's file, as its run records it. One from the catalogue has none."""
    return store.workspace.portable(file) if file else ""


def previous_run(
    store: Store, experiment_id: str, series: dict[str, str], file: Path | None
) -> Run | None:
    """The last finished run of the series that read this very file."""
    for run in finished_runs(store, experiment_id, series):
        location: str | Path | None = run.data.tags.get(tags.LOCATION)
        if location is None:
            # Version 0.1 logged only the path as it was typed.
            location = file and Path(_recipe(store, run)["folder"], run.data.tags[tags.SOURCE])
        read = (store.workspace.root / location).resolve() if location else None
        if read == (file and file.resolve()):
            return run
    return None


@contextmanager
def _artifact(store: Store, run: Run, *names: str) -> Iterator[Path | None]:
    """A local copy of the first of these files that the run has."""
    with tempfile.TemporaryDirectory() as folder:
        with store.errors():
            present = {entry.path for entry in store.client.list_artifacts(run.info.run_id)}
            name = next((name for name in names if name in present), None)
            path = name and store.client.download_artifacts(run.info.run_id, name, folder)
        yield Path(path) if path else None


def logged_clusters(store: Store, run: Run) -> dict[str, dict[str, int]] | None:
    """Each item's cluster, by column of the run's `clusters.tsv`."""
    with _artifact(store, run, "clusters.tsv") as path:
        if path is None:
            return None
        table = read_table(path)
        columns = dict(zip(table.header, table.columns(), strict=True))
    return {
        level: dict(zip(columns["id"], map(int, columns[level]), strict=True))
        for level in ("cluster", *LEVELS, REMOTE)
        if level in columns
    }


def logged_tree(store: Store, run: Run) -> Tree | None:
    with _artifact(store, run, *_TREE_FILES) as path:
        return read_newick(path.read_text(encoding="utf-8")) if path else None


def _recipe(store: Store, run: Run) -> Any:
    with _artifact(store, run, tags.SETTINGS_FILE) as path:
        if path is None:
            raise InputError(f"run {run.info.run_id} has no {tags.SETTINGS_FILE} to repeat")
        return json.loads(path.read_bytes())


def logged_checksums(store: Store, run: Run) -> dict[str, str]:
    """Of the files that the run read, by their paths from the folder that it was started in."""
    recipe, known = _recipe(store, run), run.data.tags
    # A sweep's runs name their file, even one that a pattern found or that version 0.1 read.
    has_own = recipe["flow"] == "sweep" and tags.DIGEST in known
    own = {known[tags.SOURCE]: known[tags.DIGEST]} if has_own else {}
    return {**own, **recipe.get("checksums", {})}


def logged_settings(store: Store, run: Run) -> tuple[str, dict[str, Any], Path]:
    """The flow that logged `run`, its options, and the folder that it was started in."""
    recipe = _recipe(store, run)
    options = recipe["settings"] | {"workspace": store.workspace.root}
    folder = store.workspace.root / recipe["folder"]
    return recipe["flow"], options, folder
