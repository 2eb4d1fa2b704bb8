"""Exact local alignment scores for all pairs in a set of sequences, or across two sets."""

import numpy as np

from dendrolab.align.blocks import Aligner
from dendrolab.align.incremental import AlignedPairs, distinct, plan_alignment, positions
from dendrolab.align.scoring import Scheme, local_scheme
from dendrolab.align.tiles import align_tile, deal, pairs_between
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.identifiers import numbered_ids
from dendrolab.core.limits import check_matrix_fits
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError
from dendrolab.io.held import HeldSequences, held_sequences
from dendrolab.parallel import Progress

_GAPS_AND_SPACES = str.maketrans("", "", "-. \t\r\n")


def align_all(
    sequences: HeldSequences,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Ints:
    """Raw Smith-Waterman scores of all pairs (int32), condensed in SciPy's order.

    The matrix is BLOSUM62, with U scored as C, and O and J as X; a gap of length L costs 11 + L.
    Time grows with the square of the total length, and memory is 4 bytes a pair.

    Parameters
    ----------
    sequences
        Strings, Biopython records, or a dict or Series of either. They are read as proteins in
        either case, without gaps and white space, and an empty one scores 0. DNA is aligned as DNA,
        on both strands, when it comes as `Sequences`, such as `read_fasta` gives.
    threads
        By default, every core.
    progress
        Called with the work done so far and the total.

    Examples
    --------
    >>> align_all(["MKTAYIAKQR", "MKTAYIAKQR", "KTAYLAK"])
    array([49, 32, 32], dtype=int32)
    """
    if isinstance(sequences, str | bytes):
        raise InputError("give a list of sequences, not one string; read_fasta reads a file")
    if not isinstance(sequences, Sequences):
        residues = tuple(
            one.sequence.translate(_GAPS_AND_SPACES) for one in held_sequences(sequences)
        )
        sequences = Sequences(numbered_ids(len(residues)), residues)
    check_matrix_fits("alignment", len(sequences), squares=0.4)
    raw = align_distinct(sequences, threads=threads, progress=progress).raw(sequences)
    return raw.astype(np.int32, copy=False)


def score_all(
    sequences: Sequences, *, threads: int | None = None, progress: Progress | None = None
) -> Scores:
    """Bit scores of all pairs, with each sequence's self score and length.

    Proteins are scored as in `align_all`. DNA is aligned on both strands: a match scores 2, a
    mismatch -3, and a gap of length L costs 5 + 2L.
    """
    check_matrix_fits("alignment", len(sequences), squares=0.6)
    return align_distinct(sequences, threads=threads, progress=progress).scores(sequences)


def align_distinct(
    sequences: Sequences,
    *,
    scheme: Scheme | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> AlignedPairs:
    """Align each pair of different sequences once, in this process."""
    plan = plan_alignment(sequences, scheme=scheme)
    return plan.assemble(
        align_tile(tile, threads=threads, progress=progress) for tile in plan.tiles
    )


def score_between(
    queries: Sequences,
    subjects: Sequences,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Floats:
    """Bit scores (float32) with a row for each query and a column for each subject."""
    if queries.alphabet != subjects.alphabet:
        raise InputError(f"cannot align {queries.alphabet} with {subjects.alphabet} sequences")
    scheme = local_scheme(queries.alphabet)
    rows, columns = distinct(queries, scheme), distinct(subjects, scheme)
    encoded = scheme.letters.encode(rows + columns)
    numbers = np.arange(len(rows) + len(columns))
    blocks = list(pairs_between(numbers[: len(rows)], numbers[len(rows) :], encoded.lengths, 1))
    bits = np.empty((len(rows), len(columns)), dtype=np.float32)
    for tile in deal(scheme, encoded, blocks, 1):
        for block, raw in tile.unpack(align_tile(tile, threads=threads, progress=progress)):
            if block.queries[0] < len(rows):
                bits[np.ix_(block.queries, block.subjects - len(rows))] = scheme.bits(raw)
            else:
                bits[np.ix_(block.subjects, block.queries - len(rows))] = scheme.bits(raw.T)
    bits = bits[positions(queries.residues, rows)]
    return bits.take(positions(subjects.residues, columns), axis=1)


def self_scores(sequences: Sequences) -> Floats:
    """Each sequence's bit score against itself (float32)."""
    scheme = local_scheme(sequences.alphabet)
    aligner = Aligner(scheme, scheme.letters.encode(sequences.residues, sequences.ids))
    return scheme.bits(aligner.self_scores())
