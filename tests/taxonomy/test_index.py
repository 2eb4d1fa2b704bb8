"""The bit-level search, against plain sets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dendrolab.align.shortlist import align_shortlist
from dendrolab.taxonomy.bands import compare
from dendrolab.taxonomy.bitcounts import add_rows, leaders, mean_count, no_counts, row_of, without
from dendrolab.taxonomy.index import build_index, distinct_words, match_query, pack, shortlist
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
    planes = no_counts(len(picks), len(row_of(allowed)))
    add_rows(planes, np.array([*map(row_of, holds)]), picks)
    count, tied = leaders(planes, row_of(allowed))
    sums = np.where(allowed, holds[picks].sum(axis=0), -1)
    assert (count, tied.tolist()) == (sums.max(), np.flatnonzero(sums == sums.max()).tolist())
    assert mean_count(planes, row_of(allowed)) == pytest.approx(sums[allowed].mean())


@given(st.integers(0, 200), st.integers(0, 200))
def test_a_range_of_records_is_left_out(first, end):
    kept = np.ones(200, dtype=bool)
    left = without(row_of(kept), first, end)
    kept[first:end] = False
    assert left.tolist() == row_of(kept).tolist()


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
        match, strand = match_query(index, pack([query]).codes, index.all_records, 1)
        chosen = shortlist(match, index.all_records, 20)
        shared = np.array([len(words.intersection(words_of(query))) for words in held])
        assert strand == 1
        assert len(set(chosen)) == 20
        assert shared[chosen].tolist() == sorted(shared, reverse=True)[:20]


@given(seeds, st.integers(1, 32))
def test_banded_alignments_of_relatives_equal_the_full_ones(seed, count):
    random = np.random.default_rng(seed)
    ancestor = random.choice(list("ACGT"), 400).tolist()

    def relative():
        bases = ancestor[random.integers(60) : 400 - random.integers(60)]
        for _ in range(random.integers(10)):
            at = random.integers(len(bases))
            bases[at : at + random.integers(4)] = random.choice(list("ACGTN"), random.integers(4))
        return "".join(bases)

    query, *others = (relative() for _ in range(count + 1))
    codes, records, chosen = pack([query]).codes, pack(others), np.arange(count)
    found = compare(codes, records, chosen)
    scores, differences = align_shortlist(codes, *records, chosen)
    assert found.scores.tolist() == scores.tolist()
    assert found.differences.tolist() == differences.tolist()
    held = [np.isin(words_of(query), words_of(other)) for other in others]
    assert found.holders.tolist() == ((1 << chosen) @ held).tolist()
    assert found.shared.tolist() == np.sum(held, axis=1).tolist()
