"""`dendrolab schedule`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given, starting_prefect


@Flags()
def command(
    experiment_file: Annotated[Path, Argument(help="An experiment .toml, of any flow.")],
    cron: Annotated[str | None, Option(help="Such as '0 3 * * *', in local time.")] = None,
    every: Annotated[str | None, Option(help="Such as 90s, 30m, 12h or 7d.")] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="For Prefect's UI.  [default: 4200, if free]")
    ] = None,
    out: Path | None = None,
    workspace: Path | None = None,
) -> None:
    """Rerun an experiment on a timetable, until stopped."""
    from dendrolab.runtime.experiment import read_experiment
    from dendrolab.storage.workspace import Workspace

    overrides = {
        name: str(path) for name, path in given({"out": out, "workspace": workspace}).items()
    }
    place = Workspace(read_experiment(experiment_file).with_options(overrides).workspace)
    with starting_prefect(place, scheduler=True, port=port) as server:
        from dendrolab.flows.scheduled import scheduled_flow
        from dendrolab.runtime.scheduling import serve
        from dendrolab.runtime.timetable import timetable

        def announce() -> None:
            echo(f"Scheduled {experiment_file}. Stop with Ctrl-C.")
            if server.log:
                echo(f"Prefect UI: {server.api_url.removesuffix('/api')}")

        serve(
            scheduled_flow,
            experiment_file,
            timetable(cron, every),
            options=overrides,
            workspace=place,
            server=server,
            on_ready=announce,
        )
