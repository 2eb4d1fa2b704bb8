"""Scoring schemes, and sequences encoded for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np
from Bio.Data.IUPACData import ambiguous_dna_complement, ambiguous_dna_values
from numpy.typing import NDArray

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.sequences import Alphabet
from dendrolab.errors import InputError

# Common letters come first, because kernels skip the letters past the last one in use.
NUCLEOTIDES = "ACGTNRYSWKMBDHV"
COMPLEMENT = np.array(
    [NUCLEOTIDES.index(ambiguous_dna_complement[letter]) for letter in NUCLEOTIDES], dtype=np.uint8
)
_UNKNOWN = 255


class Gaps(NamedTuple):
    """What a gap's first residue costs, and each further one."""

    first: int
    further: int


class Encoded(NamedTuple):
    """Sequences end to end as letter numbers; sequence i is `codes[starts[i] : starts[i + 1]]`."""

    codes: NDArray[np.uint8]
    starts: NDArray[np.int64]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)


@dataclass(frozen=True, eq=False)
class Letters:
    """An alphabet in code order, and the letters that are read as others."""

    name: str
    order: str
    aliases: tuple[str, ...] = ()

    def encode(self, residues: Sequence[str], ids: Sequence[str] | None = None) -> Encoded:
        """Encode in either case; `ids` name the sequence that holds a foreign character."""
        table = bytearray([_UNKNOWN]) * 256
        for letter, meaning in (*zip(self.order, self.order, strict=True), *self.aliases):
            table[ord(letter)] = table[ord(letter.lower())] = self.order.index(meaning)
        text = "".join(residues)
        codes = bytearray(text, "ascii", "replace").translate(table)
        starts = np.cumsum([0, *map(len, residues)], dtype=np.int64)
        if (position := codes.find(_UNKNOWN)) >= 0:
            item = int(np.searchsorted(starts, position, side="right")) - 1
            raise InputError(
                f"sequence {ids[item] if ids else item + 1}: {text[position]!r} at position "
                f"{position - starts[item] + 1} is not {self.name} code"
            )
        return Encoded(np.frombuffer(codes, dtype=np.uint8), starts)


DNA = Letters("a nucleotide", NUCLEOTIDES, ("UT", "XN"))
PROTEIN = Letters("an amino acid", "ARNDCQEGHILKMFPSTWYVXBZ*", ("UC", "OX", "JX"))


@dataclass(frozen=True, eq=False)
class Scheme:
    """A symmetric score matrix and gap costs (`None` if gaps are free).

    `scale` and `constant` are Karlin and Altschul's lambda and K, which turn scores into bits.
    """

    name: str
    letters: Letters
    matrix: NDArray[np.int32]
    gaps: Gaps | None
    scale: float = log(2)
    constant: float = 1.0
    both_strands: bool = False

    def bits(self, raw: Ints) -> Floats:
        """Bit scores as float32; 0 where nothing aligns."""
        bits: Floats = np.multiply(raw, self.scale / log(2), dtype=np.float32)
        np.add(bits, np.float32(-log(self.constant, 2)), out=bits, where=raw > 0)
        return bits


def match_chances() -> Floats:
    """For each two IUPAC codes, the chance that they stand for the same base."""
    bases = [set(ambiguous_dna_values[letter]) for letter in NUCLEOTIDES]
    return np.array([[len(a & b) / (len(a) * len(b)) for a in bases] for b in bases])


@cache
def local_scheme(alphabet: Alphabet) -> Scheme:
    """The default scoring of blastp, or of `blastn -task blastn`."""
    if alphabet == "dna":
        # Ambiguity codes score the mean of +2 and -3 over the bases that they stand for.
        matrix = np.rint(5 * match_chances() - 3).astype(np.int32)
        return Scheme("blastn", DNA, matrix, Gaps(7, 2), 0.625, 0.41, both_strands=True)
    from Bio.Align import substitution_matrices

    blosum62 = substitution_matrices.load("BLOSUM62").select(PROTEIN.order)
    matrix = np.array(blosum62, dtype=np.int32)
    return Scheme("blastp", PROTEIN, matrix, Gaps(12, 1), 0.267, 0.041)
