"""Running a flow from the command line."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from dendrolab.errors import InputError

if TYPE_CHECKING:
    from dendrolab.settings import FlowSettings


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [], ())}


def launch(flow: str, /, **options: Any) -> None:
    """Run `flow` with the options that were given, and print its outcome."""
    from dendrolab.settings import settings_class

    run_flow(settings_class(flow).from_options(given(options)))


def launch_experiment(path: Path, flow: str = "sweep", /, **options: Any) -> None:
    """Run an experiment file, by default as `flow`. Options that were given replace its own."""
    from dendrolab.io.experiment import read_experiment

    run_flow(with_options(read_experiment(path, flow=flow), options))


def with_options(settings: "FlowSettings", options: dict[str, Any]) -> "FlowSettings":
    return settings.from_options(settings.model_dump(exclude_unset=True) | given(options))


def run_flow(settings: "FlowSettings") -> None:
    from dendrolab.runtime.imports import collector_paused
    from dendrolab.runtime.prefect_server import prefect_server
    from dendrolab.runtime.workspace import Workspace

    if settings.workspace.is_file():
        raise InputError(f"the workspace {settings.workspace} is a file, not a folder")
    workspace = Workspace(settings.workspace)
    # The server starts on another core while this process does its imports.
    with prefect_server(workspace) as server:
        if server.log:
            os.environ["PREFECT_HOME"] = str(server.log.parent)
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
    typer.echo("Compare the runs with: dendrolab ui")
