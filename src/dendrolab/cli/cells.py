"""`dendrolab cells`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import given, launch, launch_experiment


@Flags("cells", without=["input"], any_spelling=True)
def command(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...",
            help="Cell Ranger's or kallisto's folder; a folder with matrix.tsv, cells.tsv and "
            "genes.tsv; a count table; an .h5 or .h5ad file; or an experiment .toml. "
            "Several samples are analysed together.",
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
    if len(sources) == 1 and sources[0].suffix == ".toml":
        launch_experiment(sources[0], "cells", **options)
    else:
        launch("cells", input=sources, **options)
