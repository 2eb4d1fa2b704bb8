"""Running a flow from the command line."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from dendrolab.core.settings import FlowSettings
    from dendrolab.runtime.prefect_server import PrefectServer
    from dendrolab.storage.workspace import Workspace


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [], ())}


def launch(flow: str, /, **options: Any) -> None:
    """Run `flow` with the options that were given, and print its outcome."""
    from dendrolab.runtime.workflows import settings_class

    run_flow(settings_class(flow).from_options(given(options)))


def launch_experiment(path: Path, flow: str = "sweep", /, **options: Any) -> None:
    """Run an experiment file, by default as `flow`. Options that were given replace its own."""
    from dendrolab.runtime.experiment import read_experiment

    run_flow(read_experiment(path, flow=flow).with_options(given(options)))


@contextmanager
def starting_prefect(
    workspace: "Workspace", *, scheduler: bool = False, port: int | None = None
) -> Iterator["PrefectServer"]:
    """Enter this before importing Prefect: the server starts on another core meanwhile."""
    from dendrolab.runtime.prefect_server import prefect_server

    with prefect_server(workspace, scheduler=scheduler, port=port) as server:
        if server.log:
            # Leave the user's own Prefect profiles out of it.
            os.environ["PREFECT_HOME"] = str(server.log.parent)
        yield server


def run_flow(settings: "FlowSettings") -> None:
    from dendrolab.runtime.imports import collector_paused
    from dendrolab.storage.workspace import Workspace

    with starting_prefect(Workspace(settings.workspace)):
        with collector_paused():
            from dendrolab import flows
            from dendrolab.core.outcome import FlowError
            from dendrolab.runtime.terminal import show_outcome

            flow = getattr(flows, f"{settings.flow_name()}_flow")
        try:
            show_outcome(flow(settings))
        except FlowError as error:
            show_outcome(error.outcome)
            raise typer.Exit(1) from None
    elsewhere = [] if settings.workspace == Path() else ["--workspace", str(settings.workspace)]
    typer.echo(f"Compare the runs with: {shlex.join(['dendrolab', 'ui', *elsewhere])}")
