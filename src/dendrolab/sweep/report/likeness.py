"""How alike the members of each group of sequences are, in percent identity and coverage."""

import numpy as np

from dendrolab.align.identity import PairAligner
from dendrolab.core.sequences import Sequences
from dendrolab.report.strips import spread

MEMBERS_ALIGNED = 9


def typical_likeness(
    sequences: Sequences, groups: list[tuple[int, list[int]]], threads: int | None = None
) -> list[tuple[float, float]]:
    """For each (representative, members), the medians over a few members against the first.

    A group of one has NaN.
    """
    first_with: dict[str, int] = {}
    original = [first_with.setdefault(row, item) for item, row in enumerate(sequences.residues)]
    samples = []
    for representative, members in groups:
        others = [original[item] for item in members if item != representative]
        chosen = spread(len(others), MEMBERS_ALIGNED)
        samples.append([(original[representative], others[i]) for i in chosen])
    # Nested levels share many groups, and genomes many sequences.
    pairs = list(dict.fromkeys(pair for sample in samples for pair in sample))
    overlaps = PairAligner(sequences).overlaps(pairs, threads)
    measures = 100 * np.column_stack([overlaps.identity, overlaps.coverage])
    measured = dict(zip(pairs, measures, strict=True))
    typical = (
        np.median([measured[pair] for pair in sample], axis=0) if sample else np.full(2, np.nan)
        for sample in samples
    )
    return [(round(float(identity), 1), round(float(cover), 1)) for identity, cover in typical]
