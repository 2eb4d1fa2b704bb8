"""All pairs of a set's distinct sequences, reusing the pairs that an earlier run aligned."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.align.blocks import Aligner
from dendrolab.align.scoring import Encoded, Letters, Scheme, local_scheme
from dendrolab.align.tiles import Tile, deal, pairs_between, pairs_within, score_type
from dendrolab.core.arrays import Ints
from dendrolab.core.condensed import pair_count, pair_index, take_pairs
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.errors import TooLargeError
from dendrolab.parallel import kernel

LONGEST = 1_000_000
"""Residues in a sequence to be aligned. One pair of this length has 10^12 cells."""


@dataclass(frozen=True, eq=False, repr=False)
class AlignedPairs:
    """Raw scores of distinct sequences: condensed for the pairs, and each against itself."""

    scheme: Scheme
    residues: tuple[str, ...]
    values: Ints
    self_values: Ints

    def raw(self, sequences: Sequences) -> Ints:
        """Condensed raw scores of `sequences`, which must all be among those aligned."""
        chosen = positions(sequences.residues, self.residues)
        repeated = np.flatnonzero(np.bincount(chosen)[chosen] > 1)
        # Copies of a sequence pair at its self score, which may need a wider type.
        narrow = self.self_values[chosen[repeated]].max(initial=0) < 2**16
        raw: Ints = take_pairs(self.values if narrow else self.values.astype(np.int32), chosen)
        for item in repeated.tolist():
            copies = item + 1 + np.flatnonzero(chosen[item + 1 :] == chosen[item])
            raw[pair_index(len(chosen), item, 0) + copies] = self.self_values[chosen[item]]
        return raw

    def scores(self, sequences: Sequences) -> Scores:
        """Bit scores of `sequences`, which must all be among those aligned."""
        bits = self.scheme.bits
        own = self.self_values[positions(sequences.residues, self.residues)]
        lengths = np.array([len(residues) for residues in sequences.residues])
        return Scores(
            sequences.ids, bits(self.raw(sequences)), bits(own), lengths, sequences=sequences
        )


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """The tiles that are left to align (none, if all is known), and how to put them together."""

    tiles: tuple[Tile, ...]
    scheme: Scheme
    residues: tuple[str, ...]
    encoded: Encoded
    known: AlignedPairs | None
    known_at: Ints

    def assemble(self, results: Iterable[Ints]) -> AlignedPairs:
        """Join what was known with the result of `align_tile` for each tile, in order."""
        count, dtype = len(self.residues), score_type(self.scheme, self.encoded)
        if self.known is not None and self.known_at.max(initial=-1) >= 0:
            # New sequences borrow the first known one's scores, all of which are overwritten.
            borrowed = np.maximum(self.known_at, 0)
            values = take_pairs(self.known.values, borrowed).astype(dtype, copy=False)
            own = self.known.self_values[borrowed]
        else:
            values, own = np.zeros(pair_count(count), dtype), np.empty(count, np.int64)
        for tile, result in zip(self.tiles, results, strict=True):
            # A worker's result may be read-only, for which numba would compile again.
            for block, scores in tile.unpack(result):
                _scatter(
                    scores.copy(), block.queries, block.subjects, block.triangle, count, values
                )
        new = np.flatnonzero(self.known_at < 0)
        encoded = self.scheme.letters.encode([self.residues[item] for item in new])
        own[new] = Aligner(self.scheme, encoded).self_scores()
        return AlignedPairs(self.scheme, self.residues, values, own)


def plan_alignment(
    sequences: Sequences,
    known: AlignedPairs | None = None,
    tiles: int = 1,
    *,
    scheme: Scheme | None = None,
) -> Plan:
    """Split the pairs that `known` lacks into at most `tiles` tiles of about equal cost.

    Sequences are matched by their residues, so names and order may have changed.
    """
    scheme = scheme or local_scheme(sequences.alphabet)
    residues = distinct(sequences, scheme)
    encoded = scheme.letters.encode(residues)
    reusable = known.residues if known is not None and known.scheme.name == scheme.name else ()
    known_at = positions(residues, reusable)
    new, old = np.flatnonzero(known_at < 0), np.flatnonzero(known_at >= 0)
    lengths = encoded.lengths
    blocks = [*pairs_within(new, lengths, tiles), *pairs_between(new, old, lengths, tiles)]
    dealt = deal(scheme, encoded, blocks, tiles)
    return Plan(dealt, scheme, residues, encoded, known, known_at)


def plan_within(sequences: Sequences, parts: Sequence[Ints]) -> Plan:
    """Plan only the pairs within each part, and leave the rest at 0. Copies must share a part."""
    scheme = local_scheme(sequences.alphabet)
    residues = distinct(sequences, scheme)
    encoded, places = scheme.letters.encode(residues), positions(sequences.residues, residues)
    lengths = encoded.lengths
    blocks = [
        block for part in parts for block in pairs_within(np.unique(places[part]), lengths, 1)
    ]
    unknown = np.full(len(residues), -1)
    return Plan(deal(scheme, encoded, blocks, 1), scheme, residues, encoded, None, unknown)


def encode_to_align(sequences: Sequences, letters: Letters) -> Encoded:
    """Encode, refusing by name a sequence that has a foreign letter or is too long."""
    encoded = letters.encode(sequences.residues, sequences.ids)
    if (longest := encoded.lengths.max(initial=0)) > LONGEST:
        raise TooLargeError(
            f"sequence {sequences.ids[encoded.lengths.argmax()]} has {longest:,} residues, and at "
            f"most {LONGEST:,} can be aligned; for DNA, the kmer metric has no such limit"
        )
    return encoded


def distinct(sequences: Sequences, scheme: Scheme) -> tuple[str, ...]:
    """The different sequences from short to long, once all are found fit to align."""
    encode_to_align(sequences, scheme.letters)
    return tuple(sorted(set(sequences.residues), key=lambda residues: (len(residues), residues)))


def positions(wanted: Sequence[str], among: Sequence[str]) -> Ints:
    """Where each wanted sequence is; -1 if it is missing."""
    index = {residues: position for position, residues in enumerate(among)}
    return np.array([index.get(residues, -1) for residues in wanted], dtype=np.int64)


@kernel
def _scatter(
    scores: Ints, queries: Ints, subjects: Ints, triangle: bool, count: int, values: Ints
) -> None:
    for column in range(len(subjects)):
        for row in range(len(queries)):
            query, subject = queries[row], subjects[column]
            if query > subject or not triangle:
                pair = pair_index(count, min(query, subject), max(query, subject))
                values[pair] = scores[row, column]
