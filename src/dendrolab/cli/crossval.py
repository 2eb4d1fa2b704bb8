"""`dendrolab crossval`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import launch


@Flags("crossval")
def command(
    reference: Annotated[
        list[Path], Argument(help="FASTA from UNITE, SILVA, PR2, RDP or the like.")
    ],
    **options: Any,
) -> None:
    """Compare the taxonomic classifiers on records held out of a reference."""
    launch("crossval", reference=reference, **options)
