"""`dendrolab reproduce`"""

from typing import Annotated

from typer import Option

from dendrolab.cli.launch import launch
from dendrolab.cli.options import Executor, Experiment, Force, Out, Seed, Threads, Workspace


def command(
    out: Out = None,
    published_only: Annotated[
        bool | None, Option("--published-only", help="Leave out the corrected analysis.")
    ] = None,
    workspace: Workspace = None,
    experiment: Experiment = None,
    seed: Seed = None,
    threads: Threads = None,
    executor: Executor = None,
    force: Force = None,
) -> None:
    """Rebuild a published study of three protein sets, check it, and correct it.

    The data are downloaded once, or read from the folder that DENDROLAB_DATA names. The exit
    status is non-zero if a computed figure differs from the published one.
    """
    launch("reproduce", **locals())
