"""Turn a sweep's fits into one answer. Labels never come here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.results import LEVELS, REMOTE, Answer, Fit, Method
from dendrolab.core.scores import Scores
from dendrolab.core.tree import Tree, check_k
from dendrolab.distance.kinship import kinship_of
from dendrolab.errors import InputError
from dendrolab.grouping.by_distance import propose_by_distance
from dendrolab.grouping.by_homology import propose_by_homology
from dendrolab.grouping.numbering import make_grouping, share_support
from dendrolab.grouping.proposal import Findings, Proposal, Verdict
from dendrolab.grouping.remote import BLEND, with_remote_level
from dendrolab.grouping.support import Hierarchy, resample
from dendrolab.grouping.trees import Merges, join_merges
from dendrolab.validate.cluster_sums import cluster_sums

REQUESTED = "requested"


def recommend(
    fits: Sequence[Fit],
    dissimilarities: Mapping[str, Dissimilarity],
    *,
    scores: Scores | None = None,
    features: Features | None = None,
    voting: Sequence[str] = (),
    k: int | Sequence[int] = (),
    height: float | None = None,
    min_size: int = 1,
    seed: int = 0,
    threads: int | None = None,
) -> Answer:
    """Three nested partitions with their support, and the one to read first.

    `dissimilarities` holds each space of `fits`. With `scores`, groups rest on the significance of
    alignments; without, on a vote of the methods in the `voting` spaces, by default all. `k`, or
    else `height`, makes that cut of the answer's tree the headline; of several k, the one that wins
    the vote or has the most support. Clusters smaller than `min_size` are left unassigned. Every
    input must list the same items in the same order.

    Raises:
        InputError: if there is no fit, or `k` is impossible.
    """
    if not fits:
        raise InputError("there is nothing to recommend from: the sweep has no method")
    ids = fits[0].partition.ids
    ks = [k] if isinstance(k, int) else list(dict.fromkeys(k or ()))
    for wanted in ks:
        check_k(wanted, len(ids))
    if scores is not None and (trees := trees_of(fits)):
        kinship = kinship_of(scores, threads=threads)
        propose = with_remote_level if BLEND in dissimilarities else propose_by_homology
        proposal = propose(trees, dissimilarities, kinship, threads=threads)
    else:
        proposal = propose_by_distance(
            fits,
            dissimilarities,
            features=features,
            voting=voting or dissimilarities,
            wanted=ks,
            seed=seed,
        )
    if ks or height is not None:
        proposal = _add_requested(proposal, ks, height)

    support = resample(proposal.found, proposal.regroup, proposal.lead, seed=seed, threads=threads)
    verdict = proposal.verdicts[support.headline]
    distances = dissimilarities[verdict.method.space].values
    return conclude(
        ids,
        Findings(proposal.items, proposal.found, support),
        verdict,
        lambda partitions: cluster_sums(distances, partitions).own,
        ks=ks,
        height=height,
        min_size=min_size,
        are_sequences=scores is not None,
    )


def trees_of(fits: Sequence[Fit]) -> dict[Method, Tree]:
    return {fit.method: fit.tree for fit in fits if fit.tree is not None}


def conclude(
    ids: tuple[str, ...],
    findings: Findings,
    verdict: Verdict,
    spreads_in: Callable[[Ints], Floats],
    *,
    ks: Sequence[int] = (),
    height: float | None = None,
    min_size: int = 1,
    are_sequences: bool = True,
) -> Answer:
    """`spreads_in` gives, for partitions of all the items, how far each is from its companions."""
    items, found, support = findings
    leaves, headline = items if len(items) else np.arange(len(ids)), support.headline
    partitions = np.full((len(support.items), len(ids)), UNASSIGNED)
    item_support = np.zeros(partitions.shape)
    names = (*LEVELS, REMOTE)[: len(partitions) - (len(ks) or height is not None)]
    partitions[:, leaves], item_support[:, leaves] = found.partitions, support.items
    unrelated = ~np.isin(np.arange(len(ids)), items)
    partitions[: len(names), unrelated] = UNASSIGNED
    tree = _with_unrelated(found.tree, leaves, ids)
    for row, k in enumerate(ks, len(names)):
        if k > len(leaves):
            partitions[row] = tree.cut(k)
    reason = verdict.reason
    if ks or height is not None:
        best = int(item_support[len(names) :].mean(axis=1).argmax())
        best = ks.index(verdict.vote.k) if ks and verdict.vote else best
        where = f"into {ks[best]:,}" if ks else f"at height {height:g}"
        headline, reason = len(names) + best, f"The tree was cut {where}, as requested. {reason}"
    if min_size > 1:
        reason += f" Clusters of fewer than {min_size:,} are left unassigned."

    node_support = np.append(support.nodes, np.full(len(ids) - len(leaves), np.nan))
    share_support(tree, partitions, headline, item_support, node_support)
    spreads = spreads_in(partitions)
    # A sequence on its own is no group, unless the user's cut makes it one.
    fewest = [max(min_size, 1 + are_sequences)] * len(names) + [min_size] * max(len(ks), 1)
    groupings = [
        make_grouping(ids, clusters, shares, sums, min_size=size)
        for clusters, shares, sums, size in zip(
            partitions, item_support, spreads, fewest, strict=False
        )
    ]
    return Answer(
        method=verdict.method,
        reason=reason,
        has_groups=verdict.has_groups,
        headline=groupings[headline],
        headline_level=(*names, REQUESTED)[min(headline, len(names))],
        levels={name: groupings[names.index(name)] for name in (REMOTE, *LEVELS) if name in names},
        tree=tree,
        node_support=node_support,
        unrelated=unrelated,
        selection_scores=verdict.scores,
        vote=verdict.vote,
        cuts={f"k{k}": groupings[row] for row, k in enumerate(ks, len(names)) if len(ks) > 1},
    )


def _add_requested(proposal: Proposal, ks: Sequence[int], height: float | None) -> Proposal:
    """Add the user's cuts as the last partitions."""
    wanted = ks or [int(proposal.found.tree.cut_at(height or 0).max())]

    def with_cut(found: Hierarchy) -> Hierarchy:
        cuts = found.tree.cuts(min(k, len(found.tree)) for k in wanted)
        merits = np.append(found.merits, np.zeros(len(cuts)))
        return Hierarchy(found.tree, np.vstack((found.partitions, cuts)), merits)

    return replace(
        proposal,
        found=with_cut(proposal.found),
        regroup=lambda trial: with_cut(proposal.regroup(trial)),
    )


def _with_unrelated(tree: Tree, leaves: Ints, ids: tuple[str, ...]) -> Tree:
    """The tree of all items, in which those that are not `leaves` join last."""
    rest = np.setdiff1d(np.arange(len(ids)), leaves)
    if not len(rest):
        return tree
    last = Merges.onto(leaves[0], rest, max(1.05 * tree.heights[-1], 1.0))
    return join_merges(ids, [Merges.of(tree, leaves), last])
