"""What changed since the previous run, and keeping the numbers of clusters that persist."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from math import nan

import numpy as np

from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.core.results import Answer, Grouping
from dendrolab.validate.agreement import adjusted_rand, with_singletons

Clusters = dict[str, int]
"""Each item's cluster."""

HEADLINE = "cluster"


@dataclass(frozen=True)
class Drift:
    """`split` maps an old cluster to its new parts, and `merged` a new one to its old parts.

    `moved` holds the items that changed cluster, other than as part of a split or a merger.
    """

    before: Clusters
    after: Clusters
    added: list[str]
    removed: list[str]
    moved: list[str]
    split: dict[int, list[int]]
    merged: dict[int, list[int]]
    agreement: float
    input_changed: bool

    def metrics(self) -> dict[str, float]:
        counted = ("added", "removed", "moved", "split", "merged")
        return {"drift.ari": self.agreement} | {
            f"drift.{name}": len(getattr(self, name)) for name in counted
        }

    def rows(self) -> list[list[object]]:
        """The table of changes, header first."""
        rows: list[list[object]] = [["change", "id", "before", "after"]]
        for change in ("added", "removed", "moved"):
            for name in getattr(self, change):
                rows.append([change, name, self.before.get(name), self.after.get(name)])
        rows += [["split", None, old, new] for old in self.split for new in self.split[old]]
        rows += [["merged", None, old, new] for new in self.merged for old in self.merged[new]]
        return rows

    def sentence(self) -> str:
        if self.before == self.after and self.input_changed:
            return "The input differs from the previous run's, but no item changed cluster."
        if self.before == self.after:
            return "Nothing changed since the previous run."
        data = "different" if self.input_changed else "the same"
        return (
            f"Since the previous run, on {data} input: "
            f"{len(self.added):,} added, {len(self.removed):,} removed, "
            f"{len(self.moved):,} moved; {len(self.split)} clusters split, {len(self.merged)} "
            f"merged; agreement on the common items {self.agreement:.2f}. See drift.tsv."
        )


def clusters_of(partition: Partition) -> Clusters:
    return dict(zip(partition.ids, partition.clusters.tolist(), strict=True))


def measure_drift(before: Clusters, after: Clusters, *, input_changed: bool = False) -> Drift:
    common = sorted(before.keys() & after.keys())
    split, merged = _parts(before, after), _parts(after, before)
    moved = [
        name
        for name in common
        if before[name] != after[name]
        and after[name] not in split.get(before[name], ())
        and before[name] not in merged.get(after[name], ())
    ]
    old, new = (np.array([side[name] for name in common]) for side in (before, after))
    return Drift(
        before,
        after,
        added=sorted(after.keys() - before.keys()),
        removed=sorted(before.keys() - after.keys()),
        moved=moved,
        split=split,
        merged=merged,
        agreement=adjusted_rand(with_singletons(old), with_singletons(new)) if common else nan,
        input_changed=input_changed,
    )


def _overlaps(one: Clusters, other: Clusters) -> Counter[tuple[int, int]]:
    return Counter((one[name], other[name]) for name in sorted(one.keys() & other.keys()))


def _parts(wholes: Clusters, pieces: Clusters) -> dict[int, list[int]]:
    """The clusters of `wholes` that hold most of two or more clusters of `pieces`."""
    sizes = Counter(pieces[name] for name in wholes.keys() & pieces.keys())
    held = defaultdict(list)
    for (whole, piece), shared in sorted(_overlaps(wholes, pieces).items()):
        if UNASSIGNED not in (whole, piece) and 2 * shared > sizes[piece]:
            held[whole].append(piece)
    return {whole: parts for whole, parts in held.items() if len(parts) > 1}


def carry_numbers_over(answer: Answer, previous: Mapping[str, Clusters]) -> Answer:
    """Renumber each level after the previous run's, given by column of `clusters.tsv`."""
    headline = renumbered(answer.headline, previous[HEADLINE])
    levels = {
        name: headline
        if name == answer.headline_level
        else renumbered(level, previous.get(name, {}))
        for name, level in answer.levels.items()
    }
    return replace(answer, headline=headline, levels=levels)


def renumbered(grouping: Grouping, before: Clusters) -> Grouping:
    partition = grouping.partition
    numbers = _heirs(before, clusters_of(partition))
    if not numbers:
        return grouping
    # The number of a cluster that has just ended is not given to a stranger.
    unused = count(max(before.values()) + 1)
    numbers |= {number: next(unused) for number in partition.numbers if number not in numbers}
    clusters = np.array([numbers.get(number, UNASSIGNED) for number in partition.clusters.tolist()])
    return replace(
        grouping,
        partition=Partition(partition.ids, clusters),
        cluster_support={numbers[old]: share for old, share in grouping.cluster_support.items()},
        representatives={numbers[old]: name for old, name in grouping.representatives.items()},
    )


def _heirs(before: Clusters, after: Clusters) -> dict[int, int]:
    """The old number for each new cluster where the two are each other's largest overlap."""
    heirs = {}
    seen_old, seen_new = set(), set()
    for (old, new), _ in _overlaps(before, after).most_common():
        if UNASSIGNED in (old, new):
            continue
        if old not in seen_old and new not in seen_new:
            heirs[new] = old
        seen_old.add(old)
        seen_new.add(new)
    return heirs
