"""`dendrolab run`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from dendrolab.cli.flags import Flags
from dendrolab.cli.launch import launch, launch_experiment
from dendrolab.errors import InputError


@Flags("sweep", repeatable=["k"])
def command(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT",
            help="FASTA files, hit tables, distance matrices, feature tables, catalogue names "
            "(globins, abc, h1, cytc, genes311) or one experiment .toml.",
        ),
    ],
    **options: Any,
) -> None:
    """Sweep clustering methods over your data and say what groups it holds."""
    ks = set(options.pop("k") or ())
    if len(ks) > 1:
        raise InputError("give one --k: the curves of every run cover each k up to --max-k")
    options["k"] = next(iter(ks), None)
    if all(path.suffix != ".toml" for path in inputs):
        launch("sweep", inputs=inputs, **options)
    elif len(inputs) == 1:
        launch_experiment(inputs[0], **options)
    else:
        raise InputError("an experiment file lists its own inputs, so give it alone")
