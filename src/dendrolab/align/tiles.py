"""Alignment work cut into blocks for threads, and blocks gathered into tiles for workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dendrolab.align.blocks import Aligner
from dendrolab.align.scoring import Encoded, Scheme
from dendrolab.core.arrays import Ints
from dendrolab.parallel import Progress, parallel_map

# Cells in a block: enough to repay setting it up, few enough to share out evenly and to interrupt.
FEWEST_CELLS, MOST_CELLS = 2e8, 1e10
BLOCKS_PER_TILE = 64
MOST_QUERIES = 2048


@dataclass(frozen=True, eq=False)
class Block:
    """Queries against subjects, by number; with `triangle`, only where query > subject."""

    queries: Ints
    subjects: Ints
    triangle: bool
    cells: int

    @property
    def size(self) -> int:
        return len(self.queries) * len(self.subjects)


@dataclass(frozen=True, eq=False)
class Tile:
    """All that a worker needs for its share of the work."""

    scheme: Scheme
    encoded: Encoded
    blocks: tuple[Block, ...]

    def unpack(self, result: Ints) -> Iterator[tuple[Block, Ints]]:
        """Each block with its part of the tile's result, as a queries x subjects view."""
        start = 0
        for block in self.blocks:
            yield block, result[start : start + block.size].reshape(len(block.queries), -1)
            start += block.size


def align_tile(tile: Tile, *, threads: int | None = None, progress: Progress | None = None) -> Ints:
    """The raw scores of the tile's blocks, end to end."""
    aligner = Aligner(tile.scheme, tile.encoded)
    size = sum(block.size for block in tile.blocks)
    result = np.empty(size, dtype=score_type(tile.scheme, tile.encoded))

    def fill(part: tuple[Block, Ints]) -> None:
        block, scores = part
        scores[:] = aligner.block(block.queries, block.subjects, triangle=block.triangle)

    parallel_map(fill, tile.unpack(result), threads=threads, progress=progress)
    return result


def score_type(scheme: Scheme, encoded: Encoded) -> type[np.integer]:
    """The smaller of two types, if it is sure to hold the score of any two of these sequences."""
    runner_up = np.sort(np.append(encoded.lengths, [0, 0]))[-2]
    return np.uint16 if runner_up * scheme.matrix.max() < 2**16 else np.int32


def pairs_within(items: Ints, lengths: Ints, tiles: int) -> Iterator[Block]:
    """Blocks for all pairs of `items`, which rise in number and in length.

    The shorter of two sequences goes in a lane, so a few giants do not hold up whole vectors.
    """
    cells = _block_cells(float(lengths[items].sum()) ** 2 / 2, tiles)
    for first, end in _subject_groups(lengths[items[:-1]], cells):
        yield from _split(items[first + 1 :], items[first:end], lengths, cells, triangle=True)


def pairs_between(some: Ints, others: Ints, lengths: Ints, tiles: int) -> Iterator[Block]:
    """Blocks for all pairs across two sets in order of length. The larger set fills the lanes."""
    queries, subjects = sorted((some, others), key=len)
    cells = _block_cells(float(lengths[queries].sum()) * float(lengths[subjects].sum()), tiles)
    for first, end in _subject_groups(lengths[subjects], cells) if len(queries) else ():
        yield from _split(queries, subjects[first:end], lengths, cells, triangle=False)


def deal(scheme: Scheme, encoded: Encoded, blocks: Sequence[Block], count: int) -> tuple[Tile, ...]:
    """At most `count` tiles of about equal cost, each with its costliest blocks first."""
    hands: list[list[Block]] = [[] for _ in range(count)]
    loads = np.zeros(count)
    for block in sorted(blocks, key=lambda block: -block.cells):
        lightest = int(loads.argmin())
        hands[lightest].append(block)
        loads[lightest] += block.cells
    return tuple(Tile(scheme, encoded, tuple(hand)) for hand in hands if hand)


def _block_cells(total: float, tiles: int) -> float:
    return min(max(total / (tiles * BLOCKS_PER_TILE), FEWEST_CELLS), MOST_CELLS)


def _subject_groups(lengths: Ints, cells: float) -> Iterator[tuple[int, int]]:
    """Runs of rising lengths: several vectors' worth of short sequences, fewer of long ones."""
    # A wide group lets relatives be regrouped, but each block should still have some 64 queries.
    sizes = ((256, (cells / 256 / 64) ** 0.5), (64, 10_000), (32, 40_000), (1, np.inf))
    first = 0
    while first < len(lengths):
        ends = ((min(first + size, len(lengths)), longest) for size, longest in sizes)
        end = next(end for end, longest in ends if lengths[end - 1] <= longest)
        yield first, end
        first = end


def _split(
    queries: Ints, subjects: Ints, lengths: Ints, cells: float, *, triangle: bool
) -> Iterator[Block]:
    widths = np.cumsum(lengths[subjects])
    reach = np.searchsorted(subjects, queries) - 1 if triangle else -1
    costs = lengths[queries] * widths[reach]
    parts = np.ceil(max(costs.sum() / cells, len(queries) / MOST_QUERIES))
    cuts = np.searchsorted(np.cumsum(costs), np.arange(1, parts) * costs.sum() / parts)
    for start, end in pairwise(sorted({0, *cuts.tolist(), len(queries)})):
        yield Block(queries[start:end], subjects, triangle, int(costs[start:end].sum()))
