"""Carry an answer for representatives over to all the items that they stand for."""

from dataclasses import replace

import numpy as np

from dendrolab.core.arrays import Floats, Mask
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.results import Answer, Grouping
from dendrolab.core.tree import Tree
from dendrolab.grouping.numbering import make_grouping
from dendrolab.grouping.representatives import Cover
from dendrolab.grouping.trees import Merges, join_merges


def extend_answer(answer: Answer, cover: Cover, *, min_size: int = 1) -> Answer:
    """The answer for every item of `cover`, from the one for its chosen items.

    A small family with no place in `answer` becomes a cluster of its own at each level, with a
    support of NaN. Give `min_size` here and not to `recommend`, so that it counts all members.
    """
    is_placed = np.zeros(len(cover.ids), dtype=np.bool_)
    is_placed[cover.chosen] = ~answer.unrelated
    has_company = np.bincount(cover.anchors)[cover.anchors] > 1
    apart = np.flatnonzero(~is_placed[cover.anchors] & has_company)
    levels = {
        name: _extend(grouping, cover, has_company, min_size)
        for name, grouping in answer.levels.items()
    }
    headline = levels.get(answer.headline_level)
    tree, node_support = _graft(answer, cover)
    reason = answer.reason
    if len(apart):
        count = len(np.unique(cover.anchors[apart]))
        reason = f"{reason} {count:,} more small families lie outside those representatives."
    return replace(
        answer,
        reason=reason,
        has_groups=answer.has_groups or bool(len(apart)),
        headline=headline or _extend(answer.headline, cover, np.zeros_like(has_company), min_size),
        levels=levels,
        cuts={
            name: _extend(cut, cover, np.zeros_like(has_company), min_size)
            for name, cut in answer.cuts.items()
        },
        tree=tree,
        node_support=node_support,
        unrelated=~is_placed[cover.anchors] & ~has_company,
    )


def _extend(grouping: Grouping, cover: Cover, has_company: Mask, min_size: int) -> Grouping:
    clusters, support = np.full(len(cover.ids), UNASSIGNED), np.zeros(len(cover.ids))
    clusters[cover.chosen] = grouping.partition.clusters
    support[cover.chosen] = grouping.item_support
    clusters, support = clusters[cover.anchors], support[cover.anchors]
    apart = has_company & (clusters == UNASSIGNED)
    clusters[apart], support[apart] = clusters.max() + 1 + cover.anchors[apart], np.nan
    medoids = set(grouping.representatives.values())
    spreads = np.array([name not in medoids for name in cover.ids], dtype=np.float64)
    return make_grouping(cover.ids, clusters, support, spreads, min_size=min_size)


def _graft(answer: Answer, cover: Cover) -> tuple[Tree, Floats]:
    """Hang each item on its anchor's own branch, the nearer the lower; and each merge's support."""
    tree, everyone = answer.tree, np.arange(len(cover.ids))
    top = tree.heights[-1] or 1.0
    branches = np.full(len(everyone), top)
    merges, sides = np.nonzero(tree.children < len(tree))
    branches[cover.chosen[tree.children[merges, sides]]] = tree.heights[merges]

    hung = everyone[cover.anchors != everyone]
    anchors = cover.anchors[hung]
    loose = np.setdiff1d(cover.anchors, cover.chosen)
    parts = [
        Merges(np.column_stack((anchors, hung)), branches[anchors] * cover.distances[hung]),
        Merges.of(tree, cover.chosen),
        Merges.onto(cover.chosen[0], loose, top),
    ]
    support = np.full(len(everyone) - 1, np.nan)
    support[len(hung) : len(hung) + len(tree) - 1] = answer.node_support
    order = np.argsort(np.concatenate([part.heights for part in parts]), kind="stable")
    return join_merges(cover.ids, parts), support[order]
