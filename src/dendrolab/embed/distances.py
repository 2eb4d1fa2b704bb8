"""The model's dissimilarities, measured from what it makes of the set's own sequences shuffled.

A shuffle keeps length and composition. The shuffles' mean is taken as the origin, and the
directions in which they differ from each other are damped, so what remains comes from order.
"""

import zlib
from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import pair_count, rows_of
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.kinship import CERTAIN_BITS, FALSE_LINKS, Kinship
from dendrolab.core.sequences import Sequences
from dendrolab.core.steps import Steps
from dendrolab.embed.models import Model
from dendrolab.embed.vectors import WINDOW, vectors_of
from dendrolab.grouping.remote import BLEND, ESM
from dendrolab.parallel import Progress

_SHUFFLES = 128
# Directions in which the standardised shuffles have more variance than this are damped.
_DAMPED_FROM = 3.0
# So many bits of alignment evidence shorten a distance by the factor e.
_BITS = 20.0
_BLOCK = 512


class Embedded(NamedTuple):
    """There are no `dissimilarities` if the model cannot tell the sequences from shuffles."""

    dissimilarities: dict[str, Dissimilarity]
    notes: tuple[str, ...]


def measure_with_model(
    sequences: Sequences,
    kinship: Kinship,
    model: Model,
    steps: Steps,
    *,
    seed: int,
    threads: int | None,
    progress: Progress,
) -> Embedded:
    """`esm`, and its blend with alignment evidence."""
    rows = [*sequences.residues, *shuffles_of(sequences.residues, seed)]
    vectors = vectors_of(rows, model, steps, threads=threads, progress=progress)
    alone = distances(vectors[: len(sequences)], vectors[len(sequences) :])
    source = f"layer {model.architecture.depth} of {model.name} (version {model.version[:12]})"
    if alone is None:
        note = f"The model was not used: {source} cannot tell these sequences from their shuffles."
        return Embedded({}, (note,))
    both = {ESM: alone, BLEND: blend(alone, kinship)}
    return Embedded(
        {name: Dissimilarity(sequences.ids, values) for name, values in both.items()},
        (f"The language model's vectors are from {source}.",),
    )


def shuffles_of(rows: Sequence[str], seed: int) -> list[str]:
    """They depend on the letters alone, so a set that grows keeps most, and their vectors."""
    keyed = sorted((zlib.crc32(row.encode(), seed), row) for row in set(rows))[:_SHUFFLES]
    dealers = [(np.random.default_rng(key), list(row)) for key, row in keyed]
    turns = islice(cycle(dealers), _SHUFFLES)
    return ["".join(random.permutation(letters)[:WINDOW]) for random, letters in turns]


def distances(vectors: Floats, shuffles: Floats) -> Floats | None:
    """1 - the cosine, condensed; or None if the vectors lie no farther out than shuffles do.

    The direction of a vector as short as a shuffle's is mostly noise, so it counts for less.
    """
    from scipy.stats import mannwhitneyu

    distinct, copy_of = np.unique(vectors, axis=0, return_inverse=True)
    fitted, held_out = np.array_split(shuffles, 2)
    real, chance = ((_against(part, fitted) ** 2).sum(axis=1) for part in (distinct, held_out))
    if not mannwhitneyu(real, chance, alternative="greater").pvalue < FALSE_LINKS:
        return None
    points = _against(vectors, shuffles)
    points /= np.sqrt((points**2).sum(axis=1, keepdims=True) + np.median(chance))
    values = np.empty(pair_count(len(points)), dtype=np.float32)
    rows = rows_of(values, len(points))
    for start in range(0, len(points), _BLOCK):
        for item, row in enumerate(points[start : start + _BLOCK] @ points[start:].T, start):
            rows[item][:] = (1 - row[item + 1 - start :]) * (copy_of[item + 1 :] != copy_of[item])
    return values


def blend(alone: Floats, kinship: Kinship) -> Floats:
    factors = np.minimum(kinship.evidence, CERTAIN_BITS)
    factors -= kinship.chance.mean
    factors /= -_BITS
    return np.asarray(np.multiply(np.exp(factors, out=factors), alone, out=factors))


def _against(vectors: Floats, shuffles: Floats) -> Floats:
    centre, spread = shuffles.mean(axis=0), np.maximum(shuffles.std(axis=0), 1e-6)
    cloud = (shuffles - centre) / spread / np.sqrt(len(shuffles))
    _, sizes, axes = np.linalg.svd(cloud.astype(np.float64), full_matrices=False)
    points = (vectors - centre) / spread
    removed = 1 - np.sqrt(_DAMPED_FROM / (_DAMPED_FROM + sizes**2))
    return np.asarray(points - (points @ axes.T * removed) @ axes)
