"""`dendrolab run`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from dendrolab.cli import options
from dendrolab.cli.launch import launch, launch_experiment
from dendrolab.errors import InputError


def _repeatable(text: str) -> Any:
    return Option(metavar="NAME", help=f"{text} Repeat to widen the sweep.")


def _number(text: str) -> Any:
    return Option(metavar="N", help=text)


def command(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT",
            help="FASTA files, hit tables, distance matrices, feature tables, catalogue names "
            "(globins, abc, h1, cytc, genes311) or one experiment .toml.",
        ),
    ],
    labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Known classes to score against: one file, or one an input."),
    ] = None,
    k: Annotated[list[int] | None, _number("Cut into exactly N clusters.")] = None,
    height: Annotated[float | None, Option(metavar="H", help="Cut at this height.")] = None,
    min_size: Annotated[int | None, _number("Leave smaller clusters unassigned.")] = None,
    metric: Annotated[
        list[str] | None,
        _repeatable(
            "Sequences and hits: study, self, profile, evidence. Sequences also: edit, "
            "edit-normalised, kmer, hamming, p-distance. Features: euclidean, manhattan, cosine, "
            "pearson, spearman, hamming."
        ),
    ] = None,
    algorithm: Annotated[
        list[str] | None, _repeatable("hclust, agnes, diana, kmeans or kmedoids.")
    ] = None,
    linkage: Annotated[
        list[str] | None, _repeatable("ward.D2, complete, single, average or weighted.")
    ] = None,
    max_k: Annotated[int | None, _number("The curves' largest k.  [default: 15]")] = None,
    kind: Annotated[
        Literal["protein", "dna", "hits", "distances", "features"] | None,
        Option(help="What the input holds.  [default: recognised]"),
    ] = None,
    first: Annotated[int | None, _number("Use only the first N items.")] = None,
    ids: Annotated[
        Literal["full", "accession"] | None,
        Option(help="Keep identifiers, or pick their accession.  [default: full]"),
    ] = None,
    aligner: Annotated[
        Literal["builtin", "blastp"] | None,
        Option(help="Exact Smith-Waterman, or BLAST+.  [default: builtin]"),
    ] = None,
    way: Annotated[
        Literal["max", "upp", "mean"] | None,
        Option(help="How a pair's two directions are joined.  [default: max]"),
    ] = None,
    exact: Annotated[
        bool | None, Option("--exact", help="Compare all pairs even past 20,000 items.")
    ] = None,
    mismatch: Annotated[float | None, _number("Edit cost of a mismatch.  [default: 1]")] = None,
    gap: Annotated[float | None, _number("Edit cost of a gap.  [default: 2]")] = None,
    kmer: Annotated[int | None, _number("The kmer metric's word length.")] = None,
    cluster: Annotated[
        Literal["rows", "columns"] | None,
        Option(help="A feature table's items.  [default: those labelled, or else rows]"),
    ] = None,
    normalise: Annotated[
        bool | None, Option("--normalise", help="Scale each item to one total, as counts need.")
    ] = None,
    log: Annotated[bool | None, Option("--log", help="Take log2(1 + x) of features.")] = None,
    zscore: Annotated[bool | None, Option("--zscore", help="Standardise each feature.")] = None,
    top_features: Annotated[int | None, _number("Keep the N most variable features.")] = None,
    start: Annotated[
        list[str] | None,
        Option(metavar="START", help="For k-means: k-means++, random, or (repeated) items' names."),
    ] = None,
    max_iterations: Annotated[int | None, _number("k-means' cap.  [default: 300]")] = None,
    out: options.Out = None,
    workspace: options.Workspace = None,
    experiment: options.Experiment = None,
    seed: options.Seed = None,
    threads: options.Threads = None,
    executor: options.Executor = None,
    force: options.Force = None,
) -> None:
    """Sweep clustering methods over your data and say what groups it holds."""
    chosen = dict(locals())
    if k and len(set(k)) > 1:
        raise InputError("give one --k: the curves of every run cover each k up to --max-k")
    chosen["k"] = k[0] if k else None
    if all(path.suffix != ".toml" for path in inputs):
        launch("sweep", **chosen)
    elif len(inputs) == 1:
        launch_experiment(chosen.pop("inputs")[0], **chosen)
    else:
        raise InputError("an experiment file lists its own inputs, so give it alone")
