"""Tags, adapters and tails: ends that sequences share although the rest is unrelated."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile

import numpy as np

from dendrolab.align.all_pairs import score_between, self_scores
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import read_row, write_row
from dendrolab.core.kinship import Chance
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences

# A tag is an exact word of at least so many letters, within this many word lengths of an end.
_WORD = {"protein": 8, "dna": 18}
_REACH = 5
_FEWEST_CARRIERS, _MOST_COMPARED = 3, 24


def without_tags(scores: Scores, threads: int | None) -> Scores:
    """The scores that the sequences have once their tags are cut off, with a note if any were."""
    sequences = scores.sequences
    assert sequences is not None
    heads, tails = (_tag_lengths(scores, sequences, direction) for direction in (1, -1))
    carriers = np.flatnonzero(heads + tails)
    if not len(carriers):
        return scores
    cut = zip(sequences.residues, heads, tails, strict=True)
    bare = replace(sequences, residues=tuple(row[a : len(row) - b] for row, a, b in cut))
    values = scores.values.copy()
    rows = score_between(bare.take(carriers.tolist()), bare, threads=threads)
    for item, row in zip(carriers.tolist(), rows, strict=True):
        write_row(values, item, row)
    first = carriers[0]
    example = (
        sequences.residues[first][: heads[first]] or sequences.residues[first][-tails[first] :]
    )
    note = (
        f"{len(carriers):,} sequences start or end in a tag that unrelated ones share, such as "
        f"{example}. Kinship was judged without it."
    )
    lengths = np.array([len(row) for row in bare.residues])
    return Scores(scores.ids, values, self_scores(bare), lengths, (*scores.notes, note), bare)


def _tag_lengths(scores: Scores, sequences: Sequences, direction: int) -> Ints:
    """How many letters of each sequence's start, or of its end, belong to a tag."""
    word = _WORD[sequences.alphabet]
    rows = [row[::direction][: min(_REACH * word, len(row) // 2)] for row in sequences.residues]
    worded = [[row[at : at + word] for at in range(len(row) - word + 1)] for row in rows]
    carried: dict[str, list[int]] = defaultdict(list)
    for item, words in enumerate(worded):
        for letters in set(words):
            carried[letters].append(item)
    ends = replace(sequences, residues=tuple(row[::direction] for row in rows))
    share_nothing_more = cache(partial(_share_nothing_more, scores, ends, self_scores(ends)))

    @cache
    def is_tag(letters: str) -> bool:
        carriers = tuple(carried[letters])
        some = carriers[:: 1 + len(carriers) // _MOST_COMPARED]
        return len(carriers) >= _FEWEST_CARRIERS and share_nothing_more(some)

    # A conserved motif lies anywhere, but a tag runs from the very end.
    counts = np.array([len(list(takewhile(is_tag, words))) for words in worded])
    return np.where(counts, counts + word - 1, 0)


def _share_nothing_more(
    scores: Scores, ends: Sequences, own: Floats, some: tuple[int, ...]
) -> bool:
    """Whether some carrier matches most of the others hardly better than their ends alone do."""
    carriers = np.array(some)
    slack, whole = Chance().significant(1), np.zeros((len(carriers),) * 2)
    for place, row in enumerate(whole):
        read_row(scores.values, len(scores), carriers, place, row)
    np.fill_diagonal(whole, np.inf)
    if (whole < own[carriers].max() + slack).mean(axis=1).max() <= 0.5:
        return False
    own_ends = ends.take(carriers.tolist())
    alone = score_between(own_ends, own_ends, threads=1)
    return bool((whole < alone + slack).mean(axis=1).max() > 0.5)
