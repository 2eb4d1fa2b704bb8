"""What every workflow ends in, and the tracker logs as one run."""

from dataclasses import dataclass, field, replace
from typing import Self

Files = dict[str, bytes]
"""File contents by relative path. They stay in memory until published, so no disk is shared."""


@dataclass(frozen=True, repr=False)
class Record:
    """`series` maps a metric's name to its value at each step, such as each k."""

    name: str
    params: dict[str, object] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    series: dict[str, dict[int, float]] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)

    def tagged(self, more: dict[str, str]) -> Self:
        return replace(self, tags=self.tags | more)
