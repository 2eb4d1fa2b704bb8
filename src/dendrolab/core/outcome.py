"""What a flow returns, and the command line prints."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from dendrolab.errors import DendrolabError


@dataclass(frozen=True)
class Section:
    """The result for one data set: a few sentences, a short table and the file to open first."""

    title: str
    lines: list[str] = field(default_factory=list)
    table: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    look_at: Path | None = None


@dataclass(frozen=True)
class Outcome:
    """Any entry in `failures` makes the command's exit status non-zero."""

    sections: list[Section] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def noting(self, notes: list[str]) -> Self:
        """With these notes under the last section."""
        if not self.sections:
            return self
        *others, last = self.sections
        return replace(self, sections=[*others, replace(last, notes=[*last.notes, *notes])])


class FlowError(DendrolabError):
    """Part of a flow failed. `outcome` holds what succeeded too."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return "; ".join(self.outcome.failures)
