"""`dendrolab cells` for a notebook."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from dendrolab.cells.pipeline import analyse
from dendrolab.cells.readers.samples import named_samples
from dendrolab.cells.result import Cells
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.steps import Steps
from dendrolab.errors import InputError

_FOR_FLOWS = ("input", "out", "workspace", "experiment", "executor", "force")


def cluster_cells(counts: Any, **options: Any) -> pd.DataFrame:
    """Cluster single cells, as `dendrolab cells` does.

    Nothing is started, cached, logged or written. Time and memory grow about in step with the
    cells: a few seconds for 3,000, and under a minute and 3 GiB for 50,000.

    Parameters
    ----------
    counts
        AnnData; a DataFrame, or a dense or sparse array, of genes by cells or the other way round;
        or any path that the command takes. Several samples are a dict or a list of these.
    **options
        The command's flags, such as `batch="donor"`, `cells_in="rows"` or `resolution=0.8`.

    Returns
    -------
    The command's `cells.tsv`, by the cells' names. `Clusters` is 0 for a cell that was set aside.
    What reading assumed, and any other note, is in `.attrs["notes"]`.

    Examples
    --------
    >>> import numpy as np
    >>> from dendrolab import cluster_cells
    >>> random = np.random.default_rng(0)
    >>> profiles = random.lognormal(size=(300, 2))
    >>> counts = random.poisson(profiles.repeat([100, 60], axis=1))
    >>> cluster_cells(counts)["Clusters"].value_counts().to_dict()
    {1: 100, 2: 60}
    """
    found = analyse_cells(counts, **options)
    found.cells.attrs["notes"] = found.notes
    return found.cells


def analyse_cells(counts: Any, *, labels: Any = None, **options: Any) -> Cells:
    """As `cluster_cells`, at the same cost, but with the markers, the map and the report too.

    Parameters
    ----------
    counts, **options
        As for `cluster_cells`.
    labels
        Known types, used only to score: a dict or Series by cell, a list, or a file's path.

    Returns
    -------
    `Cells`, with `.cells`, `.genes`, `.markers`, `.sweep`, `.plot()` and `.save(folder)`.

    Examples
    --------
    >>> import numpy as np
    >>> from dendrolab import analyse_cells
    >>> random = np.random.default_rng(0)
    >>> counts = random.poisson(random.lognormal(size=(300, 2)).repeat([100, 60], axis=1))
    >>> found = analyse_cells(counts, labels=["T"] * 100 + ["B"] * 60)
    >>> found.sweep.query("recommended")["ari.label"].tolist()
    [1.0]
    """
    for name in filter(options.__contains__, _FOR_FLOWS):
        raise InputError(f"{name!r} is for the command and its flow; here, use .save(folder)")
    sources = _sources(counts)
    if isinstance(labels, str | PathLike):
        options["labels"], labels = labels, None
    settings = CellsSettings.from_options({"input": list(sources), **options})
    paths = [Path(one).absolute() for one in sources.values() if isinstance(one, str | PathLike)]
    with threadpool_limits(settings.threads):
        analysis = analyse(sources, settings, Steps(), labels)
    return Cells(analysis, paths if len(paths) == len(sources) else [])


def _sources(counts: Any) -> dict[str, Any]:
    if isinstance(counts, Mapping):
        return {str(name): one for name, one in counts.items()}
    # A list of lists of numbers is one matrix.
    is_several = isinstance(counts, list | tuple) and not any(
        isinstance(one, list) for one in counts
    )
    each = counts if is_several else [counts]
    if each and all(isinstance(one, str | PathLike) for one in each):
        return named_samples(list(map(Path, each)))
    return {f"sample{number}": one for number, one in enumerate(each, 1)}
