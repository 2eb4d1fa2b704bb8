"""From scores to kinship: the evidence that two sequences are related, and how close they are."""

from dataclasses import replace

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import pair_count, read_row, rows_of, write_row
from dendrolab.core.kinship import FALSE_LINKS, Chance, Kinship
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.comparison import Comparison
from dendrolab.distance.decoys import Decoys
from dendrolab.distance.kmers import kmer_distance
from dendrolab.distance.likeness import fill_through_hosts, likeness_of
from dendrolab.distance.shuffles import beats_shuffles
from dendrolab.distance.tags import without_tags
from dendrolab.parallel import parallel_map

# A sequence whose best evidence is under this share of its own must also beat its shuffles.
_DOUBTFUL, _LINKS_TESTED = 0.25, 3
# A base that differs costs 2.5 times what one that matches gains.
_LOST_PER_CHANGE = 2.5
# What is assumed of a hit table that does not say.
_BITS_PER_RESIDUE, _TYPICAL_LENGTH = 2.0, 200
_WEAKEST_REPORTED_BITS, _STRONGEST_BITS = 10.0, 1000.0


def with_kinship(
    scores: Scores, *, decoys: Decoys | None = None, threads: int | None = None
) -> Scores:
    """The scores with their kinship, so that it is measured once."""
    return replace(scores, kinship=kinship_of(scores, decoys=decoys, threads=threads))


def kinship_of(
    scores: Scores, *, decoys: Decoys | None = None, threads: int | None = None
) -> Kinship:
    """Chance is measured on the sequences, or taken from theory for a table of hits.

    Part of a set is judged by the `decoys` of the whole.
    """
    if scores.kinship is not None:
        return scores.kinship
    if scores.sequences is None:
        return _of_hits(scores)
    return _of_sequences(without_tags(scores, threads), decoys, threads)


def _of_sequences(scores: Scores, decoys: Decoys | None, threads: int | None) -> Kinship:
    sequences = scores.sequences
    assert sequences is not None and scores.lengths is not None
    decoys = decoys or Decoys(sequences, threads=threads)
    evidence = scores.values.astype(np.float32)
    for item, row in enumerate(rows_of(evidence, len(scores))):
        row[:] = decoys.evidence(row, slice(item, item + 1), slice(item + 1, None))
    log_lengths = np.log2(np.maximum(scores.lengths, 1.0))
    own = np.maximum(scores.own - 2 * log_lengths, 1)
    significant = decoys.chance.significant(decoys.population - 1)
    _drop_look_alikes(evidence, own, sequences, significant, threads)

    likeness = likeness_of(scores.values, scores.own, log_lengths)
    if sequences.alphabet == "dna":
        # An alignment stops where a circle was opened or a segment turned round; words do not.
        changes, _ = kmer_distance(sequences, Comparison(threads=threads))
        np.maximum(likeness, 1 - _LOST_PER_CHANGE * changes, out=likeness, casting="same_kind")
    notes = (*scores.notes, *_false_links(evidence, decoys.null, significant, len(scores)))
    outside = decoys.population - len(scores)
    return Kinship(evidence, _finished(likeness, scores), own, decoys.chance, notes, outside)


def _drop_look_alikes(
    evidence: Floats, own: Floats, sequences: Sequences, significant: float, threads: int | None
) -> None:
    """Erase the evidence of each sequence whose best links its own shuffles have too."""
    everyone, row = np.arange(len(own)), np.empty(len(own))
    doubtful: list[tuple[int, Ints]] = []
    for item in everyone.tolist():
        read_row(evidence, len(own), everyone, item, row)
        links = np.flatnonzero(row > significant)
        if len(links) and row.max() < _DOUBTFUL * own[item]:
            doubtful.append((item, links[np.argsort(-row[links], kind="stable")[:_LINKS_TESTED]]))
    verdicts = parallel_map(lambda one: beats_shuffles(sequences, *one), doubtful, threads=threads)
    for (item, _), is_real in zip(doubtful, verdicts, strict=True):
        if not is_real:
            write_row(evidence, item, np.zeros(len(own)))


def _false_links(evidence: Floats, null: Floats, significant: float, items: int) -> list[str]:
    if not (links := np.count_nonzero(evidence > significant)):
        return []
    # Decoys are too few to count a rate below the one that their tail was extended to.
    rate = max(int((null > significant).sum()) / max(len(null), 1), FALSE_LINKS / (items - 1))
    share = min(rate * pair_count(items) / links, 1)
    estimate = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
    return [
        f"Pairs that match better than chance: {links:,}. Judged by the same sequences reversed, "
        f"the share of false links among them is {estimate}."
    ]


def _of_hits(scores: Scores) -> Kinship:
    scale, log_lengths, notes = _as_bits(scores)
    bits, own = np.multiply(scores.values, scale, dtype=np.float32), scores.own * scale
    likeness = _finished(likeness_of(bits, own, log_lengths), scores)
    for item, row in enumerate(rows_of(bits, len(scores))):
        row -= log_lengths[item] + log_lengths[item + 1 :]
    evidence = np.maximum(bits, 0, out=bits)
    # Most tables leave out weak hits, so their strangers have less evidence than theory gives.
    weak = evidence < Chance().significant(1)
    mean = float(evidence.sum(where=weak)) / max(int(weak.sum()), 1)
    return Kinship(evidence, likeness, np.maximum(own - 2 * log_lengths, 1), Chance(mean), notes)


def _as_bits(scores: Scores) -> tuple[float, Floats, tuple[str, ...]]:
    """The factor that turns scores into bits, log2 of each item's length, and notes."""
    if scores.lengths is not None:
        return 1.0, np.log2(np.maximum(scores.lengths, 1.0)), ()
    best = float(scores.values.max(initial=0)) or 1.0
    if scores.self_scores is not None and np.ptp(scores.own) > _WEAKEST_REPORTED_BITS:
        lengths = np.maximum(scores.own / _BITS_PER_RESIDUE, 1)
        return 1.0, np.log2(lengths), ("Lengths were estimated from the self scores.",)
    if scores.values.min(initial=best, where=scores.values > 0) >= _WEAKEST_REPORTED_BITS:
        note = f"Scores were read as bits between sequences of {_TYPICAL_LENGTH} residues."
        return 1.0, np.full(len(scores), np.log2(_TYPICAL_LENGTH)), (note,)
    note = "The scores do not look like bits, so every hit counts in proportion to its score."
    return _STRONGEST_BITS / best, np.zeros(len(scores)), (note,)


def _finished(likeness: Floats, scores: Scores) -> Floats:
    fill_through_hosts(likeness, scores.own)
    return set_identical(likeness, scores, 1)


def set_identical(values: Floats, scores: Scores, value: float) -> Floats:
    """Give `value` to the pairs that score as high as both self scores, despite rounding."""
    own = (scores.own * (1 - 1e-6)).astype(scores.values.dtype)
    rows = zip(rows_of(values, len(own)), rows_of(scores.values, len(own)), strict=True)
    for item, (row, scored) in enumerate(rows):
        row[scored >= np.maximum(own[item], own[item + 1 :])] = value
    return values
