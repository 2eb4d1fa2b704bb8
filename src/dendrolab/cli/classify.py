"""`dendrolab classify`. It starts no service, as that would take longer than most jobs."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given
from dendrolab.runtime.imports import start_without_blas


@Flags("classify", without=["experiment", "executor"])
def command(
    queries: Annotated[
        list[Path],
        Argument(
            help="FASTA or FASTQ, plain or gzipped: one file, a file per sample, or their folder."
        ),
    ],
    out: Annotated[
        Path, Option(metavar="PATH", help="The table to write, or the folder for samples.")
    ],
    workspace: Annotated[Path, Option(metavar="DIR", help="Where the index is cached.")] = Path(),
    **options: Any,
) -> None:
    """Name each query's taxon, as far down as the reference can tell."""
    start_without_blas()
    from dendrolab.storage.cache import Cache
    from dendrolab.storage.workspace import Workspace
    from dendrolab.taxonomy.command import run_classify
    from dendrolab.taxonomy.settings import ClassifySettings

    settings = ClassifySettings.from_options({"queries": queries, "out": out, **given(options)})
    # The table may be going to standard output.
    say = partial(echo, err=True)
    cache = Cache(Workspace(workspace), force=settings.force)
    tally, look_at, _ = run_classify(settings, cache, say)
    for note in tally.notes:
        say(f"note: {note}")
    say(tally)
    if look_at != out:
        say(f"Look at {look_at}")
