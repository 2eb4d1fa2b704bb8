"""`dendrolab crossval`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import launch


@Flags("crossval")
def command(
    reference: Annotated[list[Path], Argument(help="FASTA in SINTAX, UNITE, QIIME or RDP form.")],
    **options: Any,
) -> None:
    """Compare the taxonomic classifiers on records held out of a reference."""
    launch("crossval", reference=reference, **options)
