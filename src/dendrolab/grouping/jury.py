"""Let unlike methods vote on the number of groups, and on whose groups are best."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dendrolab.cluster.registry import ALGORITHMS
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.results import Method
from dendrolab.core.tree import Tree
from dendrolab.validate.agreement import rand_table

# Where methods agree at several k, the one with the clearest gap below it should win.
_WEIGHT_OF_JUMP = 0.25
# A height this far below the tree's own, or less, counts as none.
_NEGLIGIBLE, _TIED = 1e-3, 1e-6
_MORE_KS = 3


class Poll(NamedTuple):
    """For each k: the jurors' mean agreement, the k's merit, and each method's own agreement."""

    ks: Ints
    agreement: Floats
    merits: Floats
    scores: list[dict[Method, float]]


def jurors_among(methods: Sequence[Method]) -> list[Method]:
    """Ward's linkage and the flat algorithms, which all seek compact groups in unlike ways.

    Without two of those, every method votes but single linkage, which peels off outliers.
    """
    usual = {method.up_to_ties: method for method in reversed(methods)}
    distinct = [method for method in methods if usual[method.up_to_ties] == method]
    compact = [
        m for m in distinct if m.linkage == "ward.D2" or not ALGORITHMS[m.algorithm].makes_tree
    ]
    if len({method.algorithm for method in compact}) > 1:
        return compact
    return [method for method in distinct if method.linkage != "single"] or distinct


def jumps_of(trees: Sequence[Tree]) -> Floats:
    """At index k, the mean log of the factor by which the trees' heights jump at k clusters."""
    jumps = np.zeros(len(trees[0]) + 1)
    for tree in trees:
        falling = tree.heights[::-1]
        sizes = np.append(np.ones(len(tree)), tree.linkage_matrix[:, 3])[tree.children]
        # A far outlier is no group, and must not set the scale for those that are.
        is_stray = np.cumprod(sizes.min(axis=1)[::-1] == 1) > 0
        top = falling[min(is_stray.sum(), len(falling) - 1)] or 1.0
        gaps = -np.diff(falling) * ~is_stray[:-1]
        gaps[gaps < _TIED * top] = 0
        jumps[2:-1] += np.log1p(gaps / (falling[1:] + _NEGLIGIBLE * top)) / len(trees)
    return jumps


def candidate_ks(jumps: Floats, most: int) -> Ints:
    """Each k up to `most` that leaves groups of three, and larger ones with a greater jump.

    A cut among tied heights would be decided by the tie rule alone, so is none.
    """
    items = len(jumps) - 1
    ks = np.flatnonzero(jumps[: items // 2 + 1] > 0)
    usual, larger = ks[ks <= min(most, (items + 2) // 3)], ks[ks > min(most, (items + 2) // 3)]
    larger = larger[jumps[larger] > jumps[usual].max(initial=0)]
    return np.union1d(usual, larger[np.argsort(-jumps[larger], kind="stable")[:_MORE_KS]])


def poll(ks: Ints, cuts: Mapping[Method, Ints], jurors: Sequence[Method], jumps: Floats) -> Poll:
    """`cuts` has a row per k for each method. Agreement is the adjusted Rand index."""
    methods = list(cuts)
    seats = [methods.index(juror) for juror in jurors]
    agreement, scores = np.ones(len(ks)), []
    for row in range(len(ks)):
        partitions = np.array([cuts[method][row] for method in methods])
        table = rand_table(partitions, partitions[seats])
        if len(seats) > 1:
            agreement[row] = (table[seats].sum() - len(seats)) / len(seats) / (len(seats) - 1)
        scores.append(dict(zip(methods, table.mean(axis=1).tolist(), strict=True)))
    return Poll(ks, agreement, agreement + _WEIGHT_OF_JUMP * jumps[ks], scores)
