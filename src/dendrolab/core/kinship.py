"""What alignment scores say of each pair: whether the two are related, and how close they are."""

from dataclasses import dataclass
from math import log

from dendrolab.core.arrays import Floats

FALSE_LINKS = 0.01
"""The share of unrelated sequences that may pass for related."""

CERTAIN_BITS = 25.0
"""Evidence past this settles that two sequences are related."""

TAIL = 0.1
"""The share of unrelated pairs whose evidence is taken to fall off exponentially."""


@dataclass(frozen=True)
class Chance:
    """The evidence of unrelated pairs, in bits. The defaults are what theory gives.

    `spread` is how much sequences differ in how well they match strangers. The highest `TAIL` of
    the pairs lie above `tail_start`, by `tail_mean` on average.
    """

    mean: float = 0.7
    spread: float = 0.2
    tail_start: float = -log(TAIL, 2)
    tail_mean: float = 1 / log(2)

    def significant(self, comparisons: float) -> float:
        """The evidence that the best of so many unrelated pairs seldom reaches."""
        return self.tail_start + self.tail_mean * log(max(comparisons, 1) * TAIL / FALSE_LINKS)


@dataclass(frozen=True, eq=False, repr=False)
class Kinship:
    """Condensed `evidence` in bits above chance, and `likeness` from 0 to 1 (identical).

    `own` is each sequence's bits above chance with itself. If these are part of a set, `outside`
    counts the others, which might have matched by chance too.
    """

    evidence: Floats
    likeness: Floats
    own: Floats
    chance: Chance
    notes: tuple[str, ...] = ()
    outside: int = 0
