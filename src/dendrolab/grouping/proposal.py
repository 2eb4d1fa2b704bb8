"""What a way of grouping proposes, before its support is measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dendrolab.core.arrays import Ints
from dendrolab.core.results import Method, Vote
from dendrolab.grouping.contest import Contest
from dendrolab.grouping.support import Hierarchy, Lead, Regroup, Support


class Verdict(NamedTuple):
    """What to say if a level leads: the `method` with the best of the `scores` found it."""

    method: Method
    scores: dict[Method, float]
    has_groups: bool
    reason: str
    vote: Vote | None = None


class Findings(NamedTuple):
    """A proposal's `items` and what was `found` of them, once its support is measured."""

    items: Ints
    found: Hierarchy
    support: Support


@dataclass(frozen=True, eq=False, repr=False)
class Proposal:
    """`found` has a partition, and `verdicts` an entry, for each of `LEVELS`; `lead` picks one.

    A language model adds one more of each, for `REMOTE`.

    The leaves are `items`; any other item is unrelated. `regroup` repeats the work on some of the
    leaves. With no items, the tree covers everything and all is unassigned.
    """

    items: Ints
    found: Hierarchy
    verdicts: Sequence[Verdict]
    regroup: Regroup
    lead: Lead
    contest: Contest | None = None
