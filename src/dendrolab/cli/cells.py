"""`dendrolab cells`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given, launch, launch_experiment


@Flags("cells", without=["input"], any_spelling=True)
def command(
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            help="A 10x folder; a folder with matrix.tsv, cells.tsv and genes.tsv; a count table "
            "with a row per gene; an .h5ad file; or an experiment .toml.",
        ),
    ],
    step: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="An Eoulsan XML step. What it omits takes the module's defaults."
        ),
    ] = None,
    **options: Any,
) -> None:
    """Cluster single cells, and recommend a resolution."""
    options = given(options)
    if step:
        from dendrolab.cells.readers.eoulsan_step import read_step

        options = read_step(step) | options
    if source.suffix == ".toml":
        launch_experiment(source, "cells", **options)
    else:
        launch("cells", input=source, **options)
