"""A set of protein or nucleotide sequences."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from dendrolab.core.identifiers import check_ids
from dendrolab.errors import unknown_choice

Alphabet = Literal["protein", "dna"]


@dataclass(frozen=True, eq=False, repr=False)
class Sequences:
    """Upper-case residues without gaps; RNA is held as DNA.

    Only the names are checked, in linear time; `read_fasta` also tidies the letters.

    Parameters
    ----------
    ids, residues
        A different name for each sequence, and its letters.
    alphabet
        "protein" or "dna".
    descriptions
        Empty, or one for each sequence.
    aligned
        The rows with their gaps (`-`), when all have one length.
    notes
        What the reader changed or doubts.

    Examples
    --------
    >>> Sequences(["a", "b"], ["GATTACA", "GCTTA"], "dna").take([1]).residues
    ('GCTTA',)
    """

    ids: tuple[str, ...]
    residues: tuple[str, ...]
    alphabet: Alphabet = "protein"
    descriptions: tuple[str, ...] = ()
    aligned: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.alphabet not in get_args(Alphabet):
            raise unknown_choice("alphabet", self.alphabet, get_args(Alphabet))
        for column in ("ids", "residues", "descriptions", "aligned"):
            object.__setattr__(self, column, tuple(map(str, getattr(self, column))))
        check_ids(self.ids, len(self.residues))

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, chosen: Iterable[int]) -> Self:
        order = list(chosen)

        def pick(column: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(column[item] for item in order) if column else ()

        return replace(
            self,
            ids=pick(self.ids),
            residues=pick(self.residues),
            descriptions=pick(self.descriptions),
            aligned=pick(self.aligned),
        )
