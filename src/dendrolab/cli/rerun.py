"""`dendrolab rerun`"""

from contextlib import chdir
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given, run_flow


@Flags()
def command(
    run: Annotated[str, Argument(help="A run's id, the start of it, or its name.")],
    out: Annotated[Path | None, Option(help="Where results go.  [default: as before]")] = None,
    workspace: Path | None = None,
    threads: int | None = None,
    executor: str | None = None,
    force: bool | None = None,
) -> None:
    """Repeat the flow that logged a run, with its settings, on the files as they are now."""
    from dendrolab.errors import name_some
    from dendrolab.runtime.workflows import settings_class
    from dendrolab.storage.fingerprint import file_checksums
    from dendrolab.tracking.history import find_run, logged_checksums, logged_settings, open_history

    store = open_history(workspace)
    found = find_run(store, run)
    flow, options, folder = logged_settings(store, found)
    settings = settings_class(flow).from_options(options)
    logged = logged_checksums(store, found)
    changes = {
        "out": out and out.absolute(),
        "threads": threads,
        "executor": executor,
        "force": force,
    }
    if not Path().samefile(folder):
        echo(f"Running in {folder}, as before.")
    with chdir(folder):
        current = file_checksums(map(Path, logged))
        if changed := [name for name in current if current[name] != logged.get(name)]:
            echo(f"The input differs from what that run read: {name_some(changed)}")
        run_flow(settings.with_options(given(changes)))
