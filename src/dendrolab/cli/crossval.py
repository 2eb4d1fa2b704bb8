"""`dendrolab crossval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dendrolab.cli.classify import Ranks, Taxonomy
from dendrolab.cli.launch import launch
from dendrolab.cli.options import Executor, Experiment, Force, Out, Seed, Threads, Workspace


def command(
    reference: Annotated[list[Path], Argument(help="FASTA in SINTAX, UNITE, QIIME or RDP form.")],
    method: Annotated[
        list[str] | None, Option(help="calibrated, sintax or lca; repeatable.  [default: all]")
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(
            help="folds; class, order, family or genus, to remove whole taxa; or tenth, for every "
            "tenth record; repeatable.  [default: all but tenth]"
        ),
    ] = None,
    reads: Annotated[
        list[str] | None,
        Option(help="full, 250bp, or art for art_illumina; repeatable.  [default: full, 250bp]"),
    ] = None,
    folds: Annotated[
        int | None, Option(help="Parts into which records or taxa are dealt.  [default: 10]")
    ] = None,
    removals: Annotated[
        int | None, Option(help="Parts of a rank's taxa that are removed in turn.  [default: 3]")
    ] = None,
    replacement: Annotated[
        bool | None, Option("--replacement", help="Draw each fold with replacement.")
    ] = None,
    taxonomy: Taxonomy = None,
    ranks: Ranks = None,
    out: Out = None,
    workspace: Workspace = None,
    experiment: Experiment = None,
    seed: Seed = None,
    threads: Threads = None,
    executor: Executor = None,
    force: Force = None,
) -> None:
    """Compare the taxonomic classifiers on records held out of a reference."""
    launch("crossval", **locals())
