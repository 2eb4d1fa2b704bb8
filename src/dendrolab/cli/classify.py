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
    queries: Annotated[Path, Argument(help="FASTA or FASTQ, plain or gzipped.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table to write.")],
    workspace: Annotated[Path, Option(metavar="DIR", help="Where the index is cached.")] = Path(),
    **options: Any,
) -> None:
    """Name each query's taxon, as far down as the reference can tell."""
    start_without_blas()
    from dendrolab.storage.cache import Cache
    from dendrolab.storage.workspace import Workspace
    from dendrolab.taxonomy.files import classify_file
    from dendrolab.taxonomy.readers.references import ReferenceSource
    from dendrolab.taxonomy.settings import ClassifySettings

    settings = ClassifySettings.from_options({"queries": queries, **given(options)})
    files = ReferenceSource(settings.reference, settings.taxonomy, settings.ranks)
    cache = Cache(Workspace(workspace), force=settings.force)
    # The table may be going to standard output.
    say = partial(echo, err=True)
    tally = classify_file(
        queries, files, out, settings.options(), cache=cache, threads=settings.threads, say=say
    )
    for note in tally.notes:
        say(f"note: {note}")
    say(tally)
