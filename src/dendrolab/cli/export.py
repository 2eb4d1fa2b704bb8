"""`dendrolab export`. It starts no service, as that would take longer than most jobs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, echo

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given


@Flags("export", without=["workspace", "experiment", "seed", "executor", "force"])
def command(
    result: Annotated[Path, Argument(help="A result folder of `run`, such as results/NAME.")],
    **options: Any,
) -> None:
    """Write a result's groups as FASTA, alignments, HMMER profiles or a network."""
    from dendrolab.sweep.reuse.export import export_groups
    from dendrolab.sweep.reuse.reference import read_reference
    from dendrolab.sweep.reuse.settings import ExportSettings

    settings = ExportSettings.from_options({"result": result, **given(options)})
    exported = export_groups(read_reference(result), settings)
    for note in exported.notes:
        echo(f"note: {note}")
    echo(exported)
