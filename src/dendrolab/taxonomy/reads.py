"""Simulated 250-base MiSeq v3 reads from the start of each template."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dendrolab.align.programs import run_program
from dendrolab.io.fasta import read_entries

READ_LENGTH = 250

# Fitted to the substitutions in reads from ART's MSv3 profile (Huang et al. 2012): a noisy start,
# then a rate that decays. Indels, in under one read in a thousand there, are left out.
_START_LENGTH, _START_RATE = 35, 0.104
_LATER_RATE, _DECAY_LENGTH = 0.0043, 100
_PAST_START = np.arange(READ_LENGTH) - _START_LENGTH
SUBSTITUTION_RATES = np.where(
    _PAST_START < 0, _START_RATE, _LATER_RATE * np.exp(-_PAST_START / _DECAY_LENGTH)
)

_OTHER_BASES = {"A": "CGT", "C": "AGT", "G": "ACT", "T": "ACG"}


def simulate_read(template: str, random: np.random.Generator) -> str:
    """A short template gives a short read."""
    bases = list(template[:READ_LENGTH])
    wrong = np.flatnonzero(random.random(len(bases)) < SUBSTITUTION_RATES[: len(bases)])
    for position, other in zip(wrong.tolist(), random.integers(3, size=len(wrong)), strict=True):
        bases[position] = _OTHER_BASES.get(bases[position], "ACG")[other]
    return "".join(bases)


def simulate_reads(templates: Sequence[str], *, seed: int) -> list[str]:
    random = np.random.default_rng(seed)
    return [simulate_read(template, random) for template in templates]


def art_reads(templates: Sequence[str], *, seed: int) -> list[str]:
    """The same from the real `art_illumina`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # ART stops at the first template that is shorter than a read, so those are padded.
        records = (
            f">{number}\n{template.ljust(READ_LENGTH + 10, 'A')}\n"
            for number, template in enumerate(templates)
        )
        (folder / "templates.fasta").write_text("".join(records))
        options = f"-ss MSv3 -amp -l {READ_LENGTH} -f 1 -na -nf 0 -rs {seed}".split()
        run_program("art_illumina", *options, "-i", folder / "templates.fasta", "-o", folder / "r")
        reads = zip(read_entries(folder / "r.fq"), templates, strict=True)
        return [read.sequence[: len(template)] for read, template in reads]
