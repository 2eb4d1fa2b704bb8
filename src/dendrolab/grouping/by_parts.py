"""Group each batch of parts as a small set is grouped, and join the findings into one answer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import LEVELS, Answer, Fit
from dendrolab.core.scores import Scores
from dendrolab.distance.kinship import kinship_of
from dendrolab.distance.scores import score_dissimilarity
from dendrolab.grouping.by_homology import judge, no_groups, propose_by_homology, undivided
from dendrolab.grouping.contest import Contest, leaders
from dendrolab.grouping.headline import most_trusted
from dendrolab.grouping.parts import Batch, score_batch
from dendrolab.grouping.proposal import Findings
from dendrolab.grouping.recommend import conclude, trees_of
from dendrolab.grouping.support import Hierarchy, Support, resample
from dendrolab.grouping.trees import Merges, Recipe, join_merges
from dendrolab.parallel import Progress, parallel_map
from dendrolab.validate.cluster_sums import cluster_sums


class Grouped(NamedTuple):
    """A batch's findings, with items numbered as in the whole set, and a row of spreads a level."""

    findings: Findings
    spreads: Floats


def hold_contest(
    fits: Sequence[Fit],
    dissimilarities: Mapping[str, Dissimilarity],
    scores: Scores | None,
    *,
    threads: int | None = None,
) -> Contest:
    """Rank a sweep's trees, as `recommend` does."""
    assert scores is not None
    proposal = propose_by_homology(
        trees_of(fits), dissimilarities, kinship_of(scores), threads=threads
    )
    for_families = proposal.verdicts[0].scores
    return proposal.contest or Contest(for_families, for_families)


def group_batches(
    batches: Sequence[Batch],
    contest: Contest,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Grouped]:
    """Use the contest's winners, and its rivals for support. Batches of strangers are left out."""
    grouped = parallel_map(
        lambda batch: _group(batch, contest, seed), batches, threads=threads, progress=progress
    )
    return [one for one in grouped if one]


def _group(batch: Batch, contest: Contest, seed: int) -> Grouped | None:
    scores = score_batch(batch, threads=1)
    outer, inner = leaders(contest.families), leaders(contest.groups)
    metrics = dict.fromkeys(method.metric for method in (*outer, *inner))
    distances = {metric: score_dissimilarity(scores, metric) for metric in metrics}
    everyone = np.arange(len(scores))
    trees = {
        method: Recipe(method, distances[method.metric]).build(everyone)
        for method in dict.fromkeys((outer[0], inner[0]))
    }
    proposal = propose_by_homology(trees, distances, kinship_of(scores), contest=contest, threads=1)
    if not len(proposal.items):
        return None
    # The whole set chooses its headline, so no repeat of a batch has a say in that.
    support = resample(proposal.found, proposal.regroup, lambda *_: 0, seed=seed, threads=1)
    related = distances[inner[0].metric].take(proposal.items.tolist())
    spreads = cluster_sums(related.values, proposal.found.partitions).own
    return Grouped(Findings(batch.items[proposal.items], proposal.found, support), spreads)


def join_batches(
    ids: tuple[str, ...], grouped: Sequence[Grouped], contest: Contest, *, min_size: int = 1
) -> Answer:
    """The families all meet at the top of the tree, and one level leads for the whole set."""
    if not grouped:
        return _without_relatives(ids, contest)
    # The result must not depend on how the batches were dealt to workers.
    grouped = sorted(grouped, key=lambda one: one.findings.items[0])
    findings = [one.findings for one in grouped]
    items = np.concatenate([one.items for one in findings])
    sizes = [len(one.items) for one in findings]
    offsets = np.cumsum(
        [[0] * len(LEVELS), *(one.found.partitions.max(axis=1) for one in findings)], axis=0
    )
    partitions = np.hstack(
        [
            one.found.partitions + offset[:, None]
            for one, offset in zip(findings, offsets, strict=False)
        ]
    )
    merges, nodes = _within_families(findings)
    top = 1.1 * merges.heights.max(initial=0) or 1.0
    founders = np.unique(partitions[0], return_index=True)[1]
    joins = Merges.onto(founders[0], founders[1:], top)
    tree = join_merges(tuple(ids[item] for item in items.tolist()), [merges, joins])
    nodes = np.append(
        nodes[np.argsort(merges.heights, kind="stable")], np.full(len(joins.heights), np.nan)
    )

    merits = np.average([one.found.merits for one in findings], axis=0, weights=sizes)
    found = Hierarchy(tree, partitions, merits)
    shares = np.hstack([one.support.items for one in findings])
    support = Support(shares, nodes, most_trusted(found, shares.mean(axis=1)))
    spreads = np.zeros((len(LEVELS), len(ids)))
    spreads[:, items] = np.hstack([one.spreads for one in grouped])
    verdict = judge(contest, partitions, len(items) < len(ids), False)[support.headline]
    return conclude(
        ids, Findings(items, found, support), verdict, lambda _: spreads, min_size=min_size
    )


def _without_relatives(ids: tuple[str, ...], contest: Contest) -> Answer:
    star = join_merges(ids, [Merges.onto(0, np.arange(1, len(ids)), 1.0)])
    zeros = np.zeros((len(LEVELS), len(ids)))
    support = Support(zeros, np.full(len(ids) - 1, np.nan), 0)
    findings = Findings(np.arange(0), undivided(star), support)
    return conclude(ids, findings, no_groups(contest.families), lambda _: zeros)


def _within_families(findings: Sequence[Findings]) -> tuple[Merges, Floats]:
    """The merges inside families and their support, with the batches' leaves end to end."""
    pairs: list[Ints] = []
    heights, nodes, start = [], [], 0
    for items, found, support in findings:
        merges = Merges.of(found.tree, np.arange(len(items)))
        left, right = found.partitions[0][merges.pairs.T]
        pairs.append(start + merges.pairs[left == right])
        heights.append(merges.heights[left == right])
        nodes.append(support.nodes[left == right])
        start += len(items)
    return Merges(np.concatenate(pairs), np.concatenate(heights)), np.concatenate(nodes)
