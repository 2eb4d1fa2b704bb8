"""Dissimilarities that compare whole sequences: edit costs, shared k-mers or aligned columns."""

from dendrolab.core.condensed import take_pairs
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.limits import check_matrix_fits
from dendrolab.core.sequences import Sequences
from dendrolab.distance.comparison import Comparison
from dendrolab.distance.registry import SEQUENCE_METRICS
from dendrolab.errors import InputError, unknown_choice
from dendrolab.parallel import Progress


def sequence_dissimilarity(
    sequences: Sequences,
    metric: str,
    *,
    mismatch: float = 1,
    gap: float = 2,
    kmer: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Dissimilarity:
    """Distances by one of `SEQUENCE_METRICS`. Identical sequences are compared once, and are at 0.

    `mismatch` and `gap` are the edit metrics' costs per residue. `kmer` is the k-mer metric's word
    length, which by default follows from the longest sequence.
    """
    if metric not in SEQUENCE_METRICS:
        raise unknown_choice("metric", metric, SEQUENCE_METRICS)
    if len(sequences) < 2:
        raise InputError("at least two sequences are needed")
    check_matrix_fits(f"the {metric} metric", len(sequences), squares=1)
    first_with: dict[str, int] = {}
    rows = sequences.aligned or sequences.residues
    firsts = [first_with.setdefault(row, item) for item, row in enumerate(rows)]
    comparison = Comparison(mismatch, gap, kmer, threads, progress)
    values, notes = SEQUENCE_METRICS[metric].load()(sequences.take(first_with.values()), comparison)
    if len(first_with) < len(sequences):
        position = {item: position for position, item in enumerate(first_with.values())}
        values = take_pairs(values, [position[item] for item in firsts])
    return Dissimilarity(sequences.ids, values, notes)
