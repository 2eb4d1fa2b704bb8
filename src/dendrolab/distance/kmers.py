"""A distance from shared k-mers, which needs no alignment and so suits whole genomes."""

from collections.abc import Iterator
from math import ceil, log

import numpy as np

from dendrolab.align.scoring import DNA
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.sequences import Sequences
from dendrolab.distance.comparison import Comparison, Measured
from dendrolab.distance.likeness import fill_through_hosts
from dendrolab.errors import InputError, name_some
from dendrolab.parallel import kernel, parallel_map

SKETCH = 20_000
"""A sequence with more bases than this is stood in for by about this many of its k-mers."""

LONGEST_KMER = 31


def kmer_distance(sequences: Sequences, comparison: Comparison) -> Measured:
    """The share of differing bases that would explain the share of k-mers in common.

    That is 1 - (shared / the fewer of the two's) ^ (1 / k), over distinct k-mers of either strand,
    so what one sequence lacks does not count.
    """
    if sequences.alphabet != "dna":
        raise InputError("the kmer metric is for DNA and RNA, and these are proteins")
    lengths = np.array([max(len(residues), 1) for residues in sequences.residues])
    k = usual_kmer(int(lengths.max())) if comparison.kmer is None else comparison.kmer
    if not 1 <= k <= LONGEST_KMER:
        raise InputError(f"the k-mer length must be from 1 to {LONGEST_KMER}, not {k}")
    # A short word has few forms, all of which can be kept.
    rates = np.minimum(SKETCH / np.minimum(lengths, 4.0**k), 1)

    def sketch(item: int) -> Floats:
        codes = DNA.encode([sequences.residues[item]], [sequences.ids[item]]).codes
        return _sorted_distinct(_hashes(codes, k, rates[item]))

    sketches = parallel_map(sketch, range(len(sequences)), threads=comparison.threads)
    index = _index(sketches)

    def rows(items: range) -> Iterator[Floats]:
        for item in items:
            yield _contained(item, rates, *index) ** (1 / k)

    notes = [f"The k-mer distance uses words of {k} bases on both strands."]
    if rates.min() < 1:
        notes.append(f"It is estimated from about {SKETCH:,} k-mers of each longer sequence.")
    if empty := [name for name, kept in zip(sequences.ids, sketches, strict=True) if not len(kept)]:
        notes.append(f"With no k-mer of definite bases, {name_some(empty)} are at distance 1.")
    likeness = comparison.by_rows(len(sequences), rows)
    fill_through_hosts(likeness, np.array([len(kept) for kept in sketches]) / rates)
    return np.subtract(1, likeness, out=likeness), tuple(notes)


def usual_kmer(longest: int) -> int:
    """A given k-mer then turns up by chance in at most 1% of the longest sequences."""
    return ceil(log(200 * longest, 4))


def _sorted_distinct(hashes: Floats) -> Floats:
    hashes = np.sort(hashes)
    return hashes[np.diff(hashes, prepend=-1) > 0]


def _index(sketches: list[Floats]) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    """The sketches end to end, and for each entry the later items that have the same k-mer.

    Item i has `hashes[starts[i] : starts[i + 1]]`; entry e is also in `owners[first[e] : end[e]]`.
    """
    hashes = np.concatenate(sketches)
    starts = np.cumsum([0, *map(len, sketches)])
    order = np.argsort(hashes, kind="stable")
    owners = np.repeat(np.arange(len(sketches), dtype=np.uint32), np.diff(starts))[order]
    ends = 1 + np.flatnonzero(np.diff(hashes[order], append=2))
    first, end = np.empty_like(order), np.empty_like(order)
    first[order] = np.arange(1, len(order) + 1)
    end[order] = np.repeat(ends, np.diff(ends, prepend=0))
    return hashes, starts, owners, first, end


@kernel
def _hashes(codes: Ints, k: int, rate: float) -> Floats:
    """Each k-mer of definite bases as a number in [0, 1), if below `rate`; strands count alike."""
    kept = np.empty(len(codes))
    forward = reverse = run = count = 0
    for code in codes:
        run = run + 1 if code < 4 else 0
        forward = (forward << 2 | code & 3) & (1 << 2 * k) - 1
        reverse = reverse >> 2 | (3 - (code & 3)) << 2 * k - 2
        # The output step of the SplitMix64 generator, which spreads similar words evenly.
        mixed = np.uint64(min(forward, reverse)) + np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        kept[count] = np.int64(mixed >> np.uint64(11)) / 2.0**53
        count += (run >= k) & (kept[count] < rate)
    return kept[:count]


@kernel
def _contained(
    item: int, rates: Floats, hashes: Floats, starts: Ints, owners: Ints, first: Ints, end: Ints
) -> Floats:
    """For `item` and each later one, the share of the lesser's k-mers that the other has too."""
    shared = np.zeros(len(rates), np.int32)
    for entry in range(starts[item], starts[item + 1]):
        for other in owners[first[entry] : end[entry]]:
            shared[other] += 1
    shares = np.zeros(len(rates) - item - 1)
    for other in range(item + 1, len(rates)):
        if shared[other]:
            # Both sketches are cut to the sparser one's rate, so that they sample the same words.
            sparse, dense = (item, other) if rates[item] < rates[other] else (other, item)
            size = starts[dense + 1] - starts[dense]
            if rates[sparse] < rates[dense]:
                size = np.searchsorted(hashes[starts[dense] : starts[dense + 1]], rates[sparse])
            other_size = starts[sparse + 1] - starts[sparse]
            # One word more, so that a part is near its whole but not at 0.
            shares[other - item - 1] = shared[other] / (
                min(size, other_size) + (size != other_size)
            )
    return shares
