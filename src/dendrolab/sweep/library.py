"""`dendrolab run` for a notebook."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from dendrolab.core.dataset import Data, Dataset, Labels
from dendrolab.core.steps import Steps
from dendrolab.errors import InputError
from dendrolab.io.held import held_labels
from dendrolab.io.labels import match_labels, read_labels
from dendrolab.storage.fingerprint import content_digest
from dendrolab.storage.folders import Subject
from dendrolab.sweep.analysis import analyse
from dendrolab.sweep.groups import Groups
from dendrolab.sweep.readers.inputs import identifiers_in, read_dataset
from dendrolab.sweep.readers.objects import known_numbers, read_object
from dendrolab.sweep.settings import SweepSettings
from dendrolab.sweep.sources import in_canonical_order, with_guide

_FOR_FLOWS = ("inputs", "pool", "out", "workspace", "experiment", "executor", "force")


def find_groups(data: Any, *, labels: Any = None, guide: Any = None, **options: Any) -> Groups:
    """Sweep clustering methods over the data and say what groups it holds, as `dendrolab run` does.

    Nothing is started, cached, logged or written. Time and memory grow with the square of the
    number of items, up to 20,000; larger sets go by their related pairs or by representatives.

    Parameters
    ----------
    data
        Sequences, as Biopython records, a dict or Series of strings, or a list. Measurements with
        a row per item, as a DataFrame, an array or AnnData. Distances, square or condensed. A hit
        table as a DataFrame. Or a file's path, or a name in the catalogue.
    labels
        Known classes, used only to score: a dict or Series by identifier, a DataFrame with a
        column per level, a list in the items' order, or a file's path.
    guide
        A few known classes, in the same forms, by which the headline's cut is chosen.
    **options
        The command's flags, such as `k=4`, `metric=["pearson", "cosine"]` or `log=True`.

    Returns
    -------
    `Groups`, with `.clusters`, `.summary`, `.tree`, `.plot()` and `.save(folder)`.

    Examples
    --------
    >>> import numpy as np
    >>> from dendrolab import find_groups
    >>> points = np.random.default_rng(0).normal(size=(60, 2))
    >>> points[20:] += 30
    >>> find_groups(points).clusters["cluster"].value_counts().tolist()
    [40, 20]
    """
    for name in filter(options.__contains__, _FOR_FLOWS):
        raise InputError(f"{name!r} is for the command and its flow; here, use .save(folder)")
    is_path = isinstance(data, str | PathLike)
    settings = SweepSettings.from_options({"inputs": data if is_path else "data", **options})
    if is_path:
        dataset = _read(Path(data), labels, settings)
        # The catalogue's data sets are the same from any folder.
        subject = Subject("sweep", dataset.name, [Path(data).absolute()] * Path(data).is_file())
    else:
        dataset = _take(data, labels, settings)
        subject = Subject("sweep", f"{dataset.name}-{dataset.digest[:8]}")
    if guide is not None:
        settings.refuse_other_cuts()
        dataset = with_guide(dataset, _with_labels(dataset.data, guide)[1], "the guide")
    numbers = None if is_path else known_numbers(data, dataset.data.ids)
    with threadpool_limits(settings.threads):
        ordered = replace(dataset, data=in_canonical_order(dataset.data))
        return Groups(analyse(ordered, settings, Steps()), subject, numbers)


def _read(path: Path, labels: Any, settings: SweepSettings) -> Dataset:
    is_file = isinstance(labels, str | PathLike)
    dataset = read_dataset(
        path,
        labels=labels if is_file else None,
        labelled=() if is_file else _labelled(labels),
        **settings.reading(),
    )
    if labels is None or is_file:
        return dataset
    data, known = _with_labels(dataset.data, labels)
    return replace(dataset, data=data, labels=known)


def _take(held: Any, labels: Any, settings: SweepSettings) -> Dataset:
    data = read_object(held, settings, _labelled(labels))
    if settings.first and settings.first < len(data):
        data = data.take(range(settings.first))
    if len(data) < 2:
        raise InputError("at least two items are needed")
    digest = content_digest(data)
    data, known = (data, {}) if labels is None else _with_labels(data, labels)
    return Dataset("data", data, "Python", digest, known)


def _labelled(labels: Any) -> set[str]:
    if isinstance(labels, str | PathLike):
        return identifiers_in(labels)
    keys = labels.index if isinstance(labels, pd.DataFrame | pd.Series) else labels
    return set(map(str, keys)) if hasattr(labels, "items") else set()


def _with_labels(data: Data, labels: Any) -> tuple[Data, Labels]:
    if isinstance(labels, str | PathLike):
        known, notes = match_labels(read_labels(labels, data.ids), data.ids, labels)
    else:
        known, notes = match_labels(held_labels(labels, data.ids), data.ids, "the labels")
    return replace(data, notes=(*data.notes, *notes)), known
