"""Distances that count the differing columns of a multiple alignment."""

from collections.abc import Iterator
from string import ascii_uppercase

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_values

from dendrolab.align.scoring import DNA, NUCLEOTIDES, Letters
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.sequences import Sequences
from dendrolab.distance.comparison import Comparison, Measured
from dendrolab.errors import InputError
from dendrolab.parallel import kernel

_GAPPED_DNA = Letters(DNA.name, NUCLEOTIDES + "-", DNA.aliases)
_GAPPED_PROTEIN = Letters("an amino acid", ascii_uppercase + "*-")
_DNA_BITS = [sum(1 << "ACGT".index(base) for base in ambiguous_dna_values[c]) for c in NUCLEOTIDES]


def hamming(sequences: Sequences, comparison: Comparison) -> Measured:
    """Columns that differ. A gap differs from a residue; IUPAC codes match what they stand for."""
    rows = _bit_sets(sequences, left_out="")
    values = comparison.by_rows(len(rows), lambda items: (_count(rows, i)[0] for i in items))
    return values, ()


def p_distance(sequences: Sequences, comparison: Comparison) -> Measured:
    """The share that differ of the columns in which both sequences have a definite residue."""
    rows = _bit_sets(sequences, "-" + (NUCLEOTIDES[4:] if sequences.alphabet == "dna" else "BJXZ*"))
    unshared = []

    def shares(items: range) -> Iterator[Floats]:
        for item in items:
            differing, compared = _count(rows, item)
            unshared.append(np.count_nonzero(compared == 0))
            yield np.divide(differing, compared, out=np.ones_like(compared), where=compared > 0)

    values = comparison.by_rows(len(rows), shares)
    note = f"Pairs with no column in common ({sum(unshared):,}) were put at p-distance 1."
    return values, (note,) if any(unshared) else ()


def _bit_sets(sequences: Sequences, left_out: str) -> Ints:
    """The alignment with a bit for each residue that a cell may hold, and none if left out."""
    rows = sequences.aligned or sequences.residues
    for name, row in zip(sequences.ids, rows, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(
                f"hamming and p-distance need aligned sequences, but {sequences.ids[0]} has "
                f"{len(rows[0]):,} columns and {name} has {len(row):,}; use the edit metric instead"
            )
    bits: Ints
    if sequences.alphabet == "dna":
        letters, bits = _GAPPED_DNA, np.array([*_DNA_BITS, 16], dtype=np.uint8)
    else:
        letters, bits = _GAPPED_PROTEIN, 1 << np.arange(len(_GAPPED_PROTEIN.order), dtype=np.uint32)
    bits[[letters.order.index(letter) for letter in left_out]] = 0
    return bits[letters.encode(rows, sequences.ids).codes].reshape(len(rows), -1)


@kernel
def _count(rows: Ints, item: int) -> Floats:
    """Differing and compared columns, between `item` and each later row."""
    counts = np.empty((2, len(rows) - item - 1))
    own = rows[item]
    for later in range(counts.shape[1]):
        other = rows[item + 1 + later]
        # Narrow counters let the compiler put more columns in a vector.
        matching = compared = np.int32(0)
        for column in range(len(own)):
            matching = np.int32(matching + ((own[column] & other[column]) != 0))
            compared = np.int32(compared + ((own[column] != 0) & (other[column] != 0)))
        counts[0, later], counts[1, later] = compared - matching, compared
    return counts
