"""`dendrolab schedule`"""

import os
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
    from dendrolab.runtime.experiment import check_inputs, read_experiment
    from dendrolab.storage.folders import RESULTS
    from dendrolab.storage.outputs import check_writable
    from dendrolab.storage.workspace import Workspace

    overrides = {
        name: str(path) for name, path in given({"out": out, "workspace": workspace}).items()
    }
    settings = read_experiment(experiment_file).with_options(overrides)
    notes, results = check_inputs(settings), settings.out or RESULTS
    check_writable(results.parent if results.is_file() else results)
    place = Workspace(settings.workspace)
    with starting_prefect(place, scheduler=True, port=port) as server:
        from dendrolab.flows.scheduled import scheduled_flow
        from dendrolab.runtime.scheduling import Job, serve
        from dendrolab.runtime.timetable import Resumption, timetable

        def announce(resumed: Resumption) -> None:
            echo(f"Scheduled {experiment_file}. Stop with Ctrl-C.")
            due = f"{resumed.next_run.astimezone():%Y-%m-%d %H:%M:%S %Z}"
            echo(f"Next run: now, then {due}" if resumed.catches_up else f"Next run: {due}")
            for note in notes:
                echo(f"note: {note}")
            if server.log:
                echo(f"Prefect UI: {server.link}")

        job = Job(
            experiment_file=experiment_file, folder=Path.cwd(), options=overrides, pid=os.getpid()
        )
        schedule = timetable(cron, every)
        serve(scheduled_flow, job, schedule, workspace=place, server=server, on_ready=announce)
