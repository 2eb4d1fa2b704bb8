"""Parts of a large set of proteins that can be grouped on their own, as no family spans two."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from dendrolab.align.all_pairs import self_scores
from dendrolab.align.incremental import plan_within, positions
from dendrolab.align.scoring import local_scheme
from dendrolab.align.search.links import Links
from dendrolab.align.tiles import align_tile
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.kinship import CERTAIN_BITS
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.distance.decoys import Decoys
from dendrolab.distance.kinship import with_kinship
from dendrolab.grouping.representatives import Cover
from dendrolab.grouping.trees import members_of

LARGEST_PART = 4000
"""Of a larger part so many sequences are grouped, and the others follow their nearest."""

# Two parts join if their pairs have this much evidence on average, in bits. That is well under what
# a family needs, since the weak pairs were never scored. The surest joins are made first.
_MEAN_EVIDENCE = (8, 4, 2, 1, 0.5, 0.25)
# Small parts are handled together, up to about so many sequences, to spare the cost of many calls.
_BATCH = 500
_DECOYS, _LINKS_AT_ONCE = 64, 2**20
_SAMPLE, _MOST_SAMPLED_TOGETHER = 2000, 200


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """The `items` of a set, with their `sequences`, their `parts` and the whole set's `decoys`."""

    items: Ints
    sequences: Sequences
    parts: Ints
    decoys: Decoys


def score_batch(batch: Batch, *, threads: int | None = None) -> Scores:
    """Exact scores for every pair within a part, and 0 across parts, with their kinship."""
    plan = plan_within(batch.sequences, members_of(batch.parts))
    pairs = plan.assemble(align_tile(tile, threads=threads) for tile in plan.tiles)
    return with_kinship(pairs.scores(batch.sequences), decoys=batch.decoys, threads=threads)


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    """The `sequences` to group and each one's part. With a `cover`, they stand for more."""

    sequences: Sequences
    numbers: Ints
    decoys: Decoys
    cover: Cover | None

    def batches(self) -> list[Batch]:
        """Every part of two or more, the largest first."""
        parts = sorted(members_of(self.numbers), key=len, reverse=True)
        batches: list[list[Ints]] = []
        held = _BATCH
        for part in (part for part in parts if len(part) > 1):
            if held + len(part) > _BATCH:
                batches.append([])
                held = 0
            batches[-1].append(part)
            held += len(part)
        return [self._batch(np.concatenate(batch)) for batch in batches]

    def sample(self, seed: int) -> Batch:
        """Small parts whole and large ones in pieces, so that every sequence is as likely in it.

        It counts as one part: methods must show that they keep strangers apart.
        """
        random = np.random.default_rng(seed)
        pieces = [
            piece
            for part in members_of(self.numbers)
            for piece in np.array_split(
                random.permutation(part), -(-len(part) // _MOST_SAMPLED_TOGETHER)
            )
        ]
        order = random.permutation(len(pieces))
        batch = self._batch(np.concatenate([pieces[piece] for piece in order])[:_SAMPLE])
        return replace(batch, parts=np.zeros_like(batch.parts))

    def _batch(self, items: Ints) -> Batch:
        items = np.sort(items)
        sequences = self.sequences.take(items.tolist())
        return Batch(items, sequences, self.numbers[items], self.decoys.take(items))


def divide_into_parts(
    sequences: Sequences, links: Links, *, seed: int = 0, threads: int | None = None
) -> Parts:
    """Only the links that beat chance count."""
    decoys = Decoys(sequences, count=_DECOYS, threads=threads)
    nodes = positions(sequences.residues, links.residues)
    originals = np.unique(nodes, return_index=True)[1]
    first, second, evidence = _significant(links, decoys.take(originals))
    part_of = find_parts(len(originals), first, second, evidence)
    numbers = part_of[nodes]
    if np.bincount(numbers).max() <= LARGEST_PART:
        return Parts(sequences, numbers, decoys.take(np.arange(len(nodes))), None)

    chosen, own = (
        _choose(numbers, originals, seed),
        np.maximum(self_scores(sequences)[originals], 1),
    )
    within = part_of[first] == part_of[second]
    distances = np.maximum(1 - evidence / np.sqrt(own[first] * own[second]), 1e-6)
    graph = coo_array((distances[within], (first[within], second[within])), (len(own),) * 2)
    cover = _cover(sequences.ids, chosen, nodes, graph)
    return Parts(sequences.take(chosen.tolist()), numbers[chosen], decoys.take(chosen), cover)


def _significant(links: Links, decoys: Decoys) -> tuple[Ints, Ints, Floats]:
    evidence = local_scheme("protein").bits(links.raw)
    for start in range(0, len(evidence), _LINKS_AT_ONCE):
        some = slice(start, start + _LINKS_AT_ONCE)
        evidence[some] = decoys.evidence(evidence[some], links.first[some], links.second[some])
    kept = evidence > decoys.chance.significant(decoys.population - 1)
    return links.first[kept], links.second[kept], evidence[kept]


def find_parts(count: int, first: Ints, second: Ints, evidence: Floats) -> Ints:
    """A part's number for each item, from the evidence of the pairs that are related.

    Connected components would not do: shared domains chain much of a proteome into one.
    """
    # Past the cap, evidence only breaks ties.
    totals = np.minimum(evidence, CERTAIN_BITS) + np.log1p(evidence, dtype=np.float64) / 1000
    parts = np.arange(count)
    for needed in _MEAN_EVIDENCE:
        while len(totals):
            sizes = np.bincount(parts)
            means = totals / (sizes[first] * sizes[second])
            best = np.full(len(sizes), float(needed))
            np.maximum.at(best, first, means)
            np.maximum.at(best, second, means)
            joins = (means == best[first]) | (means == best[second])
            if not joins.any():
                break
            graph = coo_array((means[joins], (first[joins], second[joins])), (len(sizes),) * 2)
            left, joined = connected_components(graph, directed=False)
            parts, first, second = joined[parts], joined[first], joined[second]
            apart = first != second
            ends = (np.minimum(first, second)[apart], np.maximum(first, second)[apart])
            between = coo_array((totals[apart], ends), (left, left)).tocsr().tocoo()
            first, second, totals = between.row, between.col, between.data
    return parts


def _choose(numbers: Ints, originals: Ints, seed: int) -> Ints:
    """At most `LARGEST_PART` of each part, at random, but different sequences before copies."""
    is_copy = np.ones(len(numbers), dtype=np.bool_)
    is_copy[originals] = False
    order = np.lexsort((np.random.default_rng(seed).random(len(numbers)), is_copy))
    firsts = [members[:LARGEST_PART] for members in members_of(numbers[order])]
    return np.sort(order[np.concatenate(firsts)])


def _cover(ids: tuple[str, ...], chosen: Ints, nodes: Ints, graph: coo_array) -> Cover:
    """Each item follows the chosen one that the shortest path of links leads to."""
    lengths, _, sources = dijkstra(
        graph.tocsr(),
        directed=False,
        indices=np.unique(nodes[chosen]),
        return_predecessors=True,
        min_only=True,
    )
    item_of = np.empty(len(lengths), dtype=np.int64)
    item_of[nodes[chosen]] = chosen
    anchors = item_of[sources[nodes]]
    anchors[chosen] = chosen
    note = (
        f"Approximated: of each part with over {LARGEST_PART:,} sequences, so many were clustered. "
        f"The other {len(ids) - len(chosen):,} take the clusters and support of their nearest."
    )
    return Cover(ids, chosen, anchors, np.minimum(lengths[nodes], 1), None, (note,))
