"""Global edit distance: the cheapest way to turn one whole sequence into another."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from string import ascii_uppercase

import numpy as np

from dendrolab.align.all_pairs import align_distinct
from dendrolab.align.incremental import encode_to_align
from dendrolab.align.scoring import DNA, Letters, Scheme, match_chances
from dendrolab.core.arrays import Floats
from dendrolab.core.condensed import rows_of
from dendrolab.core.sequences import Sequences
from dendrolab.distance.comparison import Comparison, Measured
from dendrolab.errors import InputError

MOST_STEPS = 1000
"""The largest cost, in units of the two costs' common divisor, that keeps totals within 32 bits."""

_PLAIN_LETTERS = Letters("an amino acid", ascii_uppercase + "*")


def edit(sequences: Sequences, comparison: Comparison) -> Measured:
    """Total cost of mismatches and gapped residues; IUPAC codes match any base they stand for."""
    unit, mismatch, gap = _whole_costs(comparison.mismatch, comparison.gap)
    dna = sequences.alphabet == "dna"
    letters = DNA if dna else _PLAIN_LETTERS
    encoded = encode_to_align(sequences, letters)
    ambiguous = dna and encoded.codes.max(initial=0) >= 4
    if mismatch == gap and not ambiguous:
        texts = [codes.tobytes() for codes in np.split(encoded.codes, encoded.starts[1:-1])]
        values = _levenshtein(texts, comparison)
    else:
        # Start from gapping every residue of both sequences. Each pair that is aligned instead
        # saves two gaps, less any mismatch: the most saved is a local alignment with free gaps.
        differ = match_chances() == 0 if dna else ~np.eye(len(letters.order), dtype=bool)
        savings = (2 * gap - mismatch * differ).astype(np.int32)
        saved = align_distinct(
            sequences,
            scheme=Scheme("edit", letters, savings, gaps=None),
            threads=comparison.threads,
            progress=comparison.progress,
        ).raw(sequences)
        lengths = encoded.lengths
        values = saved.astype(np.float64)
        for item, row in enumerate(rows_of(values, len(lengths))):
            row[:] = gap * (lengths[item] + lengths[item + 1 :]) - row
    values *= unit.numerator
    values /= unit.denominator
    notes = ("Ambiguity codes, such as N, match any base that they can stand for.",)
    return values, notes if ambiguous else ()


def edit_normalised(sequences: Sequences, comparison: Comparison) -> Measured:
    """The edit distance over the length of the longer sequence."""
    values, notes = edit(sequences, comparison)
    lengths = np.array([max(len(residues), 1) for residues in sequences.residues])
    for item, row in enumerate(rows_of(values, len(lengths))):
        row /= np.maximum(lengths[item], lengths[item + 1 :])
    return values, notes


def _whole_costs(mismatch: float, gap: float) -> tuple[Fraction, int, int]:
    """The largest unit in which both costs are whole numbers, and those numbers."""
    if not (0 < mismatch < np.inf and 0 < gap < np.inf):
        raise InputError(f"edit costs must be above 0, but mismatch is {mismatch} and gap is {gap}")
    first, second = Fraction(str(mismatch)), Fraction(str(gap))
    unit = Fraction(
        gcd(first.numerator, second.numerator), lcm(first.denominator, second.denominator)
    )
    if max(first, second) > MOST_STEPS * unit:
        raise InputError(
            f"mismatch {mismatch} and gap {gap} are not in a ratio of whole numbers up to "
            f"{MOST_STEPS:,}; round them"
        )
    return unit, int(first / unit), int(second / unit)


def _levenshtein(texts: list[bytes], comparison: Comparison) -> Floats:
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    def rows(items: range) -> Iterator[Floats]:
        block = cdist(
            texts[items.start : items.stop], texts[items.start + 1 :], scorer=Levenshtein.distance
        )
        return (row[skipped:] for skipped, row in enumerate(block))

    return comparison.by_rows(len(texts), rows)
