"""The one policy for the letters of a sequence, whichever aligner sees them later."""

import re
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_letters, ascii_uppercase

from dendrolab.core.sequences import Alphabet
from dendrolab.errors import InputError, name_some
from dendrolab.io.text import FilePath, excerpt

_HINT = "; for proteins, give --kind protein"
_BASES = b"ACGTUN"
_LETTERS = {"protein": ascii_uppercase.encode(), "dna": b"ACGTRYSWKMBDHVN"}
_UNKNOWN = {"protein": "X", "dna": "N"}
_NOT_LETTERS = bytes(set(range(256)) - set(ascii_letters.encode()))
_SPACES_AND_POSITIONS = re.compile(r"(?<!\S)[0-9]+(?!\S)|\s+")
_FINAL_STOP = re.compile(r"\*(?=[-*]*$)")
_LOOKS_LIKE_DNA = re.compile("[ACGTUN]{60,}")


def recognise_alphabet(sequences: Sequence[str]) -> Alphabet:
    """Nucleotides if 90% of the letters are bases, or 60% and the rest are IUPAC codes."""
    sample = "".join(sequence[:2000] for sequence in sequences[:: len(sequences) // 1000 + 1])
    letters = sample.encode().upper().translate(None, _NOT_LETTERS + b"X")
    others = letters.translate(None, _BASES)
    allowed = 0.1 if others.translate(None, _LETTERS["dna"]) else 0.4
    return "dna" if len(others) < allowed * len(letters) else "protein"


class Cleaner:
    """Tidies the sequences of one file, and remembers what it changed in which."""

    def __init__(self, path: FilePath, alphabet: Alphabet, *, protein_hint: str = _HINT) -> None:
        self.protein_hint = protein_hint
        self.path = path
        self.alphabet = alphabet
        self._remarks: defaultdict[str, list[str]] = defaultdict(list)

    def with_gaps(self, sequence: str, name: str, line: int) -> str:
        """Upper-case residues, RNA as DNA, with gaps and a final stop as `-`."""
        row = sequence.upper()
        if self.alphabet == "dna":
            row = row.replace("U", "T").replace("X", "N")
        if row.encode().translate(None, _LETTERS[self.alphabet]) or not sequence.isascii():
            row = self._without_marks(row, name)
            self._check(row, sequence, name, line)
        if not row.strip("-"):
            raise InputError(f"{self.path}, line {line}: {excerpt(name)} has no sequence")
        if self.alphabet == "protein" and _LOOKS_LIKE_DNA.fullmatch(row) and len(set(row)) > 3:
            self._remarks["Read as protein, though the letters look like DNA,"].append(name)
        return row

    def notes(self) -> tuple[str, ...]:
        """A sentence per kind of change."""
        return tuple(
            f"{remark} in {len(names):,} sequence{'s' * (len(names) > 1)}: {name_some(names, 3)}."
            for remark, names in self._remarks.items()
        )

    def _without_marks(self, row: str, name: str) -> str:
        row = _SPACES_AND_POSITIONS.sub("", row).replace(".", "-").replace("~", "-")
        if "-" in row:
            self._remarks["Gaps were dropped"].append(name)
        # In an alignment the stop takes up a column, which must stay.
        row, stops = _FINAL_STOP.subn("-", row)
        if stops:
            self._remarks["A final stop was dropped"].append(name)
        if "*" in row or "?" in row:
            unknown = _UNKNOWN[self.alphabet]
            self._remarks[f"An inner '*' or '?' was read as {unknown}"].append(name)
            row = row.replace("*", unknown).replace("?", unknown)
        return row

    def _check(self, row: str, sequence: str, name: str, line: int) -> None:
        # Upper case can turn a foreign letter into an ASCII one, so look at both forms.
        foreign = [] if sequence.isascii() else re.findall(r"[^\s -~]", sequence)
        strays = foreign or row.encode().translate(None, _LETTERS[self.alphabet] + b"-").decode()
        if not strays:
            return
        stray = strays[0]
        what = "a nucleotide" if self.alphabet == "dna" else "an amino acid"
        hint = self.protein_hint if stray in ascii_uppercase else ""
        raise InputError(
            f"{self.path}, line {line}: the sequence of {excerpt(name)} contains {stray!r}, "
            f"which is not {what}{hint}"
        )
