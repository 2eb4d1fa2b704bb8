"""A group's multiple alignment, by Kalign, and its profile, by HMMER."""

import warnings
from dataclasses import dataclass, replace
from importlib import import_module
from io import BytesIO
from typing import Any

import numpy as np
from Bio.Seq import reverse_complement
from numpy.typing import NDArray

from dendrolab.align.identity import PairAligner
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError

GAP = "-"
Letters = NDArray[np.str_]


@dataclass(frozen=True, eq=False, repr=False)
class Consensus:
    """The `columns` that half of the rows fill, their commonest `letters` and those's `shares`."""

    columns: Ints
    letters: Letters
    shares: Floats

    @property
    def text(self) -> str:
        return "".join(self.letters)


def align_group(group: Sequences, representative: int, threads: int | None = None) -> Sequences:
    """The group with its `aligned` rows. DNA is first turned to the representative's strand."""
    rows = list(group.residues)
    if group.alphabet == "dna":
        pairs = [(item, representative) for item in range(len(group))]
        for item in np.flatnonzero(PairAligner(group).overlaps(pairs, threads).is_reversed):
            rows[item] = reverse_complement(rows[item])
    rows = [row.replace("*", "X") for row in rows]
    aligned = rows
    if len(set(rows)) > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Kalign second-guesses the alphabet.
            aligned = _extra("kalign").align(rows, seq_type=group.alphabet, n_threads=1)
    return replace(group, residues=tuple(rows), aligned=tuple(aligned))


def letters_of(rows: tuple[str, ...] | list[str]) -> Letters:
    """Rows of one length, as a matrix."""
    return np.array(rows).view("U1").reshape(len(rows), -1)


def commonest(letters: Letters) -> tuple[Letters, Ints]:
    """Each column's commonest letter other than the gap, and its count."""
    alphabet = np.append(GAP, np.setdiff1d(letters, [GAP]))
    counts = np.array([(letters == letter).sum(axis=0) * (letter != GAP) for letter in alphabet])
    return alphabet[counts.argmax(axis=0)], counts.max(axis=0)


def consensus_of(group: Sequences) -> Consensus:
    letters = letters_of(group.aligned)
    filled = (letters != GAP).mean(axis=0)
    columns = np.flatnonzero(filled >= min(0.5, filled.max()))
    best, counts = commonest(letters[:, columns])
    return Consensus(columns, best, counts / len(group))


def profile_text(group: Sequences, name: str, description: str) -> bytes:
    """An aligned group's profile as `hmmbuild` makes it, in HMMER 3's text format."""
    easel, plan7 = _extra("pyhmmer.easel"), _extra("pyhmmer.plan7")
    alphabet = easel.Alphabet.dna() if group.alphabet == "dna" else easel.Alphabet.amino()
    rows = [easel.TextSequence(name=str(at), sequence=row) for at, row in enumerate(group.aligned)]
    alignment = easel.TextMSA(name=name, description=description or None, sequences=rows)
    builder, background = plan7.Builder(alphabet), plan7.Background(alphabet)
    profile, *_ = builder.build_msa(alignment.digitize(alphabet), background)
    # The same group then always gives the same file.
    profile.creation_time = profile.command_line = None
    text = BytesIO()
    profile.write(text)
    return text.getvalue()


def _extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            "alignments and profiles need an extra: pip install 'dendrolab[export]'"
        ) from None
