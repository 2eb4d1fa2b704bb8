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
_LEEWAY = 3.0
_SMALL_SET, _SMALL_SET_ROUNDS, _LARGE_SET_ROUNDS = 1000, 10, 4


class Hierarchy(NamedTuple):
    """A tree, and partitions of its leaves: a row of positive cluster numbers each."""

    tree: Tree
    partitions: Ints


Regroup = Callable[[Ints, float], Hierarchy]
"""Groups some of the leaves afresh, with any thresholds made stricter by the given factor."""


class Support(NamedTuple):
    """From 0 to 1: a row of `items` per partition, and a value per merge (NaN if never tested)."""

    items: Floats
    nodes: Floats


def resample(found: Hierarchy, regroup: Regroup, *, seed: int, threads: int | None) -> Support:
    """Compare `found` with what `regroup` makes of seeded subsets of its leaves.

    An item's support is the overlap (Jaccard index) between its companions in `found` and in a
    subset. A node's is its overlap with the subset's most similar clade. Both are averaged.
    """
    count = len(found.tree)
    if count <= _PARTS:
        return Support(np.ones(found.partitions.shape), np.full(count - 1, np.nan))
    rounds = _SMALL_SET_ROUNDS if count <= _SMALL_SET else _LARGE_SET_ROUNDS
    random = np.random.default_rng(seed)
    deals = [random.permutation(count) % _PARTS for _ in range(rounds)]
    clades = Clades(found.tree, np.arange(count))

    def repeat(trial: tuple[Ints, float]) -> Support:
        subset, strictness = trial
        again = regroup(subset, strictness)
        items = np.zeros(found.partitions.shape)
        for row, first, second in zip(items, found.partitions, again.partitions, strict=True):
            row[subset] = _companion_overlap(first[subset], second)
        return Support(items, _clade_overlap(clades, Clades(again.tree, subset)))

    # A fresh order breaks ties afresh. Large sets keep theirs, which is far quicker to read.
    reorder = random.permutation if count <= _SMALL_SET else np.asarray
    trials = [
        (reorder(np.flatnonzero(deal != part)), strictness)
        for deal, strictness in zip(deals, _LEEWAY ** np.linspace(-1, 1, rounds), strict=True)
        for part in range(_PARTS)
    ]
    repeats = parallel_map(repeat, trials, threads=threads if count > _SMALL_SET // 4 else 1)
    items, nodes = (np.array(column) for column in zip(*repeats, strict=True))
    tested = np.isfinite(nodes).sum(axis=0)
    return Support(
        items.sum(axis=0) / (rounds * (_PARTS - 1)),
        np.nansum(nodes, axis=0) / np.where(tested, tested, np.nan),
    )


def _companion_overlap(first: Ints, second: Ints) -> Floats:
    """An item that is alone in both partitions scores 1."""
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
