"""How well clusters and clades survive when the grouping is repeated on part of the items."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.tree import Tree
from dendrolab.grouping.clades import Clades
from dendrolab.parallel import kernel, parallel_map

# Each round deals the items into three parts and leaves out each in turn.
_PARTS = 3
# Thresholds are judgement calls too, so the repeats vary them by up to this factor either way.
_LEEWAY = 2.0
_SMALL_SET, _SMALL_SET_ROUNDS, _LARGE_SET_ROUNDS = 1000, 10, 4


class Hierarchy(NamedTuple):
    """A tree, partitions of its leaves (a row of positive numbers each), and their merits."""

    tree: Tree
    partitions: Ints
    merits: Floats


class Trial(NamedTuple):
    """One repeat: some of the leaves, a factor for any threshold, and its number in the series."""

    items: Ints
    strictness: float
    turn: int


Regroup = Callable[[Trial], Hierarchy]

Lead = Callable[[Hierarchy, Floats], int]
"""Which partition is the headline, given the mean support of each."""


class Support(NamedTuple):
    """From 0 to 1: a row of `items` per partition, and a value per merge (NaN if never tested)."""

    items: Floats
    nodes: Floats
    headline: int


def resample(
    found: Hierarchy, regroup: Regroup, lead: Lead, *, seed: int, threads: int | None
) -> Support:
    """Compare `found` with what `regroup` makes of seeded subsets of its leaves.

    An item's support is the overlap (Jaccard index) between its companions in `found` and in a
    subset. A node's is its overlap with the subset's most similar clade. Both are averaged. The
    headline is held against the level that each subset would lead with.
    """
    count = len(found.tree)
    if count <= _PARTS:
        sure = np.ones(found.partitions.shape)
        return Support(sure, np.full(count - 1, np.nan), lead(found, sure.mean(axis=1)))
    clades, trials = Clades(found.tree, np.arange(count)), _trials(count, seed)

    def repeat(trial: Trial) -> tuple[Floats, Floats, Ints]:
        again = regroup(trial)
        pairs = zip(found.partitions[:, trial.items], again.partitions, strict=True)
        overlaps = np.array([companion_overlap(*pair) for pair in pairs])
        leading = again.partitions[lead(again, overlaps.mean(axis=1))]
        return overlaps, _clade_overlap(clades, Clades(again.tree, trial.items)), leading

    repeats = parallel_map(repeat, trials, threads=threads if count > _SMALL_SET // 4 else 1)
    items, share = np.zeros(found.partitions.shape), count / sum(len(one.items) for one in trials)
    for trial, (overlaps, _, _) in zip(trials, repeats, strict=True):
        items[:, trial.items] += share * overlaps
    headline = lead(found, items.mean(axis=1))
    items[headline] = 0
    for (subset, _, _), (_, _, leading) in zip(trials, repeats, strict=True):
        items[headline, subset] += share * companion_overlap(
            found.partitions[headline, subset], leading
        )
    nodes = np.ma.masked_invalid([one[1] for one in repeats]).mean(axis=0).filled(np.nan)
    return Support(np.minimum(items, 1).round(12), nodes, headline)


def _trials(count: int, seed: int) -> list[Trial]:
    random = np.random.default_rng(seed)
    rounds = _SMALL_SET_ROUNDS if count <= _SMALL_SET else _LARGE_SET_ROUNDS
    # A fresh order breaks ties afresh. Large sets keep theirs, which is far quicker to read.
    reorder = random.permutation if count <= _SMALL_SET else np.asarray
    trials: list[Trial] = []
    for strictness in _LEEWAY ** np.linspace(-1, 1, rounds):
        deal = random.permutation(count) % _PARTS
        for part in range(_PARTS):
            trials.append(Trial(reorder(np.flatnonzero(deal != part)), strictness, len(trials)))
    return trials


def companion_overlap(first: Ints, second: Ints) -> Floats:
    """For each item, the Jaccard index of its companions in two partitions; 1 if alone in both."""
    _, cells, sizes = np.unique(
        first * (second.max() + 1) + second, return_inverse=True, return_counts=True
    )
    shared = sizes[cells] - 1
    either = np.bincount(first)[first] + np.bincount(second)[second] - 2 - shared
    return np.where(either > 0, shared / np.maximum(either, 1), 1.0)


def _clade_overlap(whole: Clades, part: Clades) -> Floats:
    """For each merge of `whole` that has leaves of `part` on both sides, its best match there."""
    present = np.zeros(len(whole.items))
    present[part.items] = 1
    sides = whole.side_totals(per_leaf=present).astype(np.int64)
    # In the order of `whole`, the leaves of a merge are a run around the place of its join.
    passed = np.cumsum(present[whole.order]).astype(np.int64)
    starts = passed[np.argsort(whole.joins)] - sides[:, 0]
    ranks = passed[np.argsort(whole.order)[part.items]] - 1
    tested = sides.all(axis=1)
    overlaps = np.full(len(sides), np.nan)
    overlaps[tested] = _best_overlaps(
        starts[tested], sides[tested].sum(axis=1), ranks, part.children, part.sizes.sum(axis=1)
    )
    return overlaps


@kernel
def _best_overlaps(
    starts: Ints, lengths: Ints, ranks: Ints, children: Ints, sizes: Floats
) -> Floats:
    """The first shared leaf does not count, as any leaf is a clade."""
    leaves = len(ranks)
    best, shared = np.zeros(len(starts)), np.zeros(2 * leaves - 1, dtype=np.int32)
    for run in range(len(starts)):
        for leaf in range(leaves):
            shared[leaf] = (ranks[leaf] >= starts[run]) & (ranks[leaf] < starts[run] + lengths[run])
        for merge in range(leaves - 1):
            both = shared[children[merge, 0]] + shared[children[merge, 1]]
            shared[leaves + merge] = both
            if both > 1:
                best[run] = max(best[run], (both - 1) / (lengths[run] + sizes[merge] - both - 1))
            if both == lengths[run]:
                break
    return best
