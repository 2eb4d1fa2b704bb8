"""`dendrolab cells` for a notebook."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from dendrolab.cells.counts import Counts
from dendrolab.cells.pipeline import analyse
from dendrolab.cells.readers.counts import read_counts
from dendrolab.cells.readers.objects import object_parts
from dendrolab.cells.settings import CellsSettings
from dendrolab.core.steps import Steps


def cluster_cells(counts: Any, **options: Any) -> pd.DataFrame:
    """Cluster single cells, as `dendrolab cells` does.

    It takes a few seconds for 3,000 cells.

    Parameters
    ----------
    counts
        A path, AnnData, or a DataFrame or array with a row per gene.
    **options
        The command's flags, such as `resolution`, `k` and `seed`.

    Returns
    -------
    The command's `cells.tsv`, indexed by the cells' names.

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
    is_path = isinstance(counts, str | PathLike)
    settings = CellsSettings.from_options({"input": Path(counts if is_path else ""), **options})
    read = (
        read_counts(counts, cells=settings.cells, genes=settings.genes)
        if is_path
        else Counts(*object_parts(counts))
    )
    clusters = analyse("cells", read, settings, Steps()).best.clusters + 1
    names = pd.Index(read.cells.ids, name=read.cells.heading or "cell")
    return pd.DataFrame({**read.cells.columns, "Clusters": clusters}, index=names)
