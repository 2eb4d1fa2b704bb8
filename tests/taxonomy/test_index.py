"""The bit-level search, against plain sets."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.taxonomy.bitcounts import add_rows, leaders, row_of
from dendrolab.taxonomy.index import build_index, distinct_words, pack, shortlist
from dendrolab.taxonomy.sintax import _contending_blocks

seeds = st.integers(0, 2**32 - 1)


def words_of(sequence):
    words = (sequence[start : start + 8] for start in range(len(sequence) - 7))
    return list(dict.fromkeys(word for word in words if "N" not in word))


@given(st.text("ACGTTTN", max_size=80))
def test_words_are_distinct_and_skip_ambiguous_bases(sequence):
    digits = str.maketrans("ACGT", "0123")
    expected = [int(word.translate(digits), 4) for word in words_of(sequence)]
    assert distinct_words(pack([sequence]).codes).tolist() == expected


@given(seeds, st.integers(1, 700), st.integers(1, 40), st.floats(0, 1))
def test_leaders_are_the_records_with_the_highest_sum(seed, records, eights, density):
    random = np.random.default_rng(seed)
    holds, allowed = random.random((20, records)) < density, random.random(records) < 0.9
    allowed[0] = True
    picks = random.integers(20, size=8 * eights)
    count, tied = leaders(add_rows(np.array([*map(row_of, holds)]), picks), row_of(allowed))
    sums = np.where(allowed, holds[picks].sum(axis=0), -1)
    assert (count, tied.tolist()) == (sums.max(), np.flatnonzero(sums == sums.max()).tolist())


@given(seeds)
def test_no_block_that_holds_a_winner_is_skipped(seed):
    random = np.random.default_rng(seed)
    holds = random.random((40, 1500)) < np.where(random.random(1500) < 0.004, 0.8, 0.003)
    draws = random.integers(40, size=(100, 32))
    blocks = _contending_blocks(np.array([*map(row_of, holds)]), draws, holds.sum(axis=0).argmax())
    sums = holds[draws].sum(axis=1)
    winners = np.nonzero(sums == sums.max(axis=1, keepdims=True))[1]
    assert set(winners // 64) <= set(blocks)


def test_the_shortlist_has_the_records_that_share_most_words(evolved):
    index = build_index(pack(evolved.residues))
    held = [set(words_of(residues)) for residues in evolved.residues]
    for query in evolved.residues[::50]:
        _, strand, chosen = shortlist(index, pack([query]).codes, index.all_records, 20)
        shared = np.array([len(words.intersection(words_of(query))) for words in held])
        assert strand == 1
        assert len(set(chosen)) == 20
        assert shared[chosen].tolist() == sorted(shared, reverse=True)[:20]
