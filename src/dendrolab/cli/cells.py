"""`dendrolab cells`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from dendrolab.cli.launch import given, launch, launch_experiment
from dendrolab.cli.options import Executor, Experiment, Force, Out, Seed, Threads, Workspace


def _flag(name: str, text: str, default: object, *, switch: bool = False) -> Any:
    """An option under the module's own name and, if that has underscores, with hyphens too."""
    spellings = dict.fromkeys(each for one in name.split() for each in (one.replace("_", "-"), one))
    flags = [f"--{each}/--no-{each}" if switch else f"--{each}" for each in spellings]
    return Option(*flags, help=f"{text}  [default: {default}]")


def _file(text: str) -> Any:
    return Option(metavar="FILE", help=text)


def command(
    context: Context,
    source: Annotated[
        Path,
        Argument(
            metavar="INPUT",
            help="A 10x folder; a folder with matrix.tsv, cells.tsv and genes.tsv; a count table "
            "with a row per gene; an .h5ad file; or an experiment .toml.",
        ),
    ],
    cells: Annotated[Path | None, _file("A table of the cells, perhaps with Size_factors.")] = None,
    genes: Annotated[Path | None, _file("A table of the genes, perhaps with their Type.")] = None,
    labels: Annotated[Path | None, _file("Known cell types, used only to score.")] = None,
    step: Annotated[
        Path | None, _file("An Eoulsan XML step. What it omits takes the module's defaults.")
    ] = None,
    normalize: Annotated[
        bool | None, _flag("normalize", "Take ln(count / size factor + 1).", "yes", switch=True)
    ] = None,
    scale: Annotated[
        bool | None, _flag("scale", "Turn each gene into z-scores.", "yes", switch=True)
    ] = None,
    scale_cap: Annotated[
        float | None, _flag("scale_cap", "Highest z-score; 0 for any.", 10)
    ] = None,
    detection_threshold: Annotated[
        float | None, _flag("detection_threshold", "The count at which a gene is detected.", 1)
    ] = None,
    ncells: Annotated[float | None, _flag("ncells", "Detections needed to keep a gene.", 3)] = None,
    hvg_method: Annotated[
        str | None, _flag("hvg_method", "How genes are selected: seurat, scran, none.", "seurat")
    ] = None,
    low_mean: Annotated[float | None, _flag("low_mean", "Lowest mean log value.", 0.05)] = None,
    high_mean: Annotated[float | None, _flag("high_mean", "Highest mean log value.", 8)] = None,
    var: Annotated[
        float | None, _flag("var", "Lowest z-score (seurat) or biological variance (scran).", 0.5)
    ] = None,
    use_spike: Annotated[
        bool | None, _flag("use_spike", "Fit scran's trend on spike-ins.", "yes", switch=True)
    ] = None,
    components: Annotated[int | None, _flag("components", "Components to test.", 30)] = None,
    nreplicate: Annotated[int | None, _flag("nreplicate", "Jackstraw replicates.", 100)] = None,
    proportion: Annotated[
        float | None, _flag("proportion", "Share of the genes shuffled in each.", 0.1)
    ] = None,
    significativity: Annotated[
        float | None, _flag("significativity", "Highest p-value of a kept component.", 0.05)
    ] = None,
    score_threshold: Annotated[
        float | None,
        _flag("score_threshold score_threhsold", "Highest p-value of a significant gene.", 1e-5),
    ] = None,
    resolution: Annotated[
        list[float] | None,
        _flag("resolution", "Higher gives more clusters. Repeat to sweep.", "8 from 0.005 to 0.8"),
    ] = None,
    k: Annotated[list[int] | None, _flag("k", "Neighbours of a cell. Repeat to sweep.", 30)] = None,
    k_scale: Annotated[
        int | None, _flag("k_scale", "Edges reach the k x k_scale nearest cells.", 25)
    ] = None,
    algorithm: Annotated[
        list[str] | None,
        _flag("algorithm", "Louvain, Louvain.multilevel, SLM or Leiden. Repeat to sweep.", "SLM"),
    ] = None,
    sparse: Annotated[
        bool | None, _flag("sparse", "No effect: the graph is always sparse.", "no", switch=True)
    ] = None,
    out: Out = None,
    workspace: Workspace = None,
    experiment: Experiment = None,
    seed: Seed = None,
    threads: Threads = None,
    executor: Executor = None,
    force: Force = None,
) -> None:
    """Cluster single cells, and recommend a resolution."""
    options = given(context.params | {"source": None, "step": None})
    if step:
        from dendrolab.cells.readers.eoulsan_step import read_step

        options = read_step(step) | options
    if source.suffix == ".toml":
        launch_experiment(source, "cells", **options)
    else:
        launch("cells", input=source, **options)
