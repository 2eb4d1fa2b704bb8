"""`dendrolab assign`. It starts no service, as that would take longer than most jobs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given


@Flags("assign", without=["workspace", "experiment", "seed", "executor", "force"])
def command(
    new: Annotated[Path, Argument(help="Sequences, or a table with the result's features.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table to write.")],
    **options: Any,
) -> None:
    """Place new sequences or samples in the groups of an existing result."""
    from dendrolab.sweep.reuse.assign import assign_file
    from dendrolab.sweep.reuse.settings import AssignSettings

    settings = AssignSettings.from_options({"new": new, **given(options)})
    assigned = assign_file(new, settings.to, out, settings.threads)
    # The table may be going to standard output.
    for note in assigned.notes:
        echo(f"note: {note}", err=True)
    echo(assigned, err=True)
