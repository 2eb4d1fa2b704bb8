"""Strips of colour that show each item's cluster or label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.core.dataset import Labels
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.report.palette import NEUTRAL, PALE, cluster_colour, colour


@dataclass(frozen=True, eq=False, repr=False)
class Strip:
    """`codes` has, for each item, an index into `classes` and `colours`; 0 stands for none."""

    name: str
    classes: list[str]
    colours: list[str]
    codes: Ints

    def legend(self) -> list[tuple[str, str]]:
        """(name, colour) for the classes with a colour of their own, and a count of the rest."""
        present = np.flatnonzero(np.bincount(self.codes)[1:]) + 1
        entries = [(self.classes[code], self.colours[code]) for code in present]
        entries = [entry for entry in entries if entry[1] not in PALE]
        if len(present) > len(entries):
            entries.append((f"{len(present) - len(entries):,} more (pale)", PALE[0]))
        if not self.codes.all():
            entries.append((self.classes[0], NEUTRAL))
        return entries


def cluster_strip(
    partition: Partition, name: str = "cluster", names: Mapping[int, str] | None = None
) -> Strip:
    """A class is called by its number, and by its entry in `names` if it has one."""
    numbers, named = [UNASSIGNED, *partition.numbers], names or {}
    return Strip(
        name,
        ["in no cluster", *(f"{n}: {named[n]}" if named.get(n) else str(n) for n in numbers[1:])],
        [cluster_colour(number) for number in numbers],
        np.searchsorted(numbers, partition.clusters),
    )


def label_strips(labels: Labels, ids: Sequence[str]) -> list[Strip]:
    """A strip for each level of `labels`; the commonest labels get the strong colours."""
    strips = []
    for level, label_of in labels.items():
        counts = Counter(label_of.values())
        classes = sorted(counts, key=lambda label: (-counts[label], label))
        code_of = {label: code for code, label in enumerate(classes, 1)}
        codes = np.array([code_of[label_of[name]] if name in label_of else 0 for name in ids])
        colours = [colour(index) for index in range(-1, len(classes))]
        strips.append(Strip(level, ["no label", *classes], colours, codes))
    return strips


def spread(count: int, most: int) -> Ints:
    """The positions 0 to `count - 1`, or `most` of them at even steps."""
    shown = min(count, most)
    return (2 * np.arange(shown) + 1) * count // (2 * shown)


def runs(codes: Ints) -> list[tuple[int, int, int]]:
    """(code, start, end) for each stretch of equal codes."""
    starts = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist()]
    return list(zip(codes[starts].tolist(), starts, [*starts[1:], len(codes)], strict=True))
