"""Options that several commands share. None means "not given", so the settings' default holds."""

from pathlib import Path
from typing import Annotated

from typer import Option

Workspace = Annotated[
    Path | None, Option(metavar="DIR", help="The folder that holds mlruns/.  [default: .]")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where results go.  [default: a folder in results/]")
]
Experiment = Annotated[
    str | None, Option(metavar="NAME", help="The MLflow experiment.  [default: dendrolab]")
]
Seed = Annotated[int | None, Option(metavar="N", help="Seeds every random step.  [default: 0]")]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Threads to use.  [default: all cores]")
]
Executor = Annotated[
    str | None,
    Option(
        metavar="WHERE", help="threads, dask, or a Dask scheduler's address.  [default: threads]"
    ),
]
Force = Annotated[bool | None, Option("--force", help="Recompute cached steps.")]
