"""A vector for each protein: in windows and batches, on threads or workers, and only once."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.steps import Steps
from dendrolab.embed.models import Model
from dendrolab.errors import InputError
from dendrolab.parallel import Progress, parallel_map

if TYPE_CHECKING:
    from dendrolab.embed.network import Network

WINDOW = 1022
"""The most residues that the models saw at once in training."""

# Residues in a batch: a processor's cache holds the first, and a GPU needs the second.
_CPU_BATCH, _GPU_BATCH = 1024, 16_384
# A task of so many residues takes a core seconds, so little is lost with it.
_TASK = 50_000
_MOST_KEPT = 100_000


def vectors_of(
    rows: Sequence[str], model: Model, steps: Steps, *, threads: int | None, progress: Progress
) -> Floats:
    """A vector for each row. Those that an earlier run made, in any data set, are reused."""
    key = f"vectors of {model.version} {model.architecture}"
    known: dict[str, Floats] = steps.recall(key) or {}
    new = sorted(set(rows) - known.keys(), key=lambda row: (len(row), row))
    tasks = list(_batches(new, _TASK))
    pending = [steps.spread(embed, task, model, threads=threads) for task in tasks]
    done, total = 0, sum(map(len, new))
    try:
        for task, result in zip(tasks, pending, strict=True):
            progress(done, total)
            known.update(zip(task, result.result(), strict=True))
            done += sum(map(len, task))
    finally:
        # What was finished before a failure or Ctrl-C is kept too.
        if done:
            steps.keep(key, dict(list(known.items())[-_MOST_KEPT:]))
    return np.array([known[row] for row in rows])


def embed(rows: Sequence[str], model: Model, *, threads: int | None = None) -> Floats:
    """The mean over each row's residues. A long row is read in windows of equal length."""
    from dendrolab.embed.network import one_thread_each

    network, windows = _load(model), [_windows(row) for row in rows]
    pieces = sorted({piece for row in windows for piece in row}, key=lambda row: (len(row), row))
    on_cpu = network.device.type == "cpu"
    batches = list(_batches(pieces, _CPU_BATCH if on_cpu else _GPU_BATCH))
    with one_thread_each():
        means = parallel_map(network.mean_vectors, batches, threads=threads if on_cpu else 1)
    mean_of = dict(zip(pieces, np.concatenate(means), strict=True))
    return np.array([np.mean([mean_of[piece] for piece in row], axis=0) for row in windows])


@lru_cache(maxsize=1)
def _load(model: Model) -> "Network":
    from safetensors import SafetensorError

    from dendrolab.embed.network import Network

    try:
        return Network(model.architecture, model.weights())
    except (SafetensorError, KeyError) as error:
        raise InputError(f"the weights of {model.name} are damaged or partial: {error}") from None


def _windows(row: str) -> list[str]:
    count = 1 + max(len(row) - 1, 0) // WINDOW
    edges = (len(row) * edge // count for edge in range(count + 1))
    return [row[start:stop] for start, stop in pairwise(edges)]


def _batches(rows: Sequence[str], residues: int) -> Iterator[list[str]]:
    """Runs of rows that hold at most so many residues once padded. Lengths must ascend."""
    batch: list[str] = []
    for row in rows:
        if batch and (len(batch) + 1) * len(row) > residues:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
