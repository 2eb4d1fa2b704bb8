"""Groups in a table or in distances: the partition on which unlike methods agree most."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dendrolab.cluster.agglomerative import hclust
from dendrolab.cluster.algorithms import Problem, solve
from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.results import LEVELS, Fit, Method, Space, Vote
from dendrolab.core.tree import Tree
from dendrolab.distance.features import metric_coordinates
from dendrolab.distance.pairwise import euclidean
from dendrolab.distance.preparation import apply_preparation
from dendrolab.grouping.contest import leaders
from dendrolab.grouping.jury import Poll, candidate_ks, jumps_of, jurors_among, poll
from dendrolab.grouping.proposal import Proposal, Verdict
from dendrolab.grouping.reasons import explain_no_groups, explain_vote
from dendrolab.grouping.structure import shows_groups, table_shows_groups
from dendrolab.grouping.support import Hierarchy, Trial
from dendrolab.grouping.trees import Merges, Recipe, members_of
from dendrolab.validate.embedding import in_own_span, principal_coordinates

# Levels differ in their number of clusters by at least this factor, where the tree allows.
_LEVEL_SPACING = 1.4
# A repeat weighs so many of the best k. In a large set, only the winner and its rivals vote again.
_CONTENDERS, _LARGE_SET = 4, 1000
_RESTARTS, _AXES = 3, 40


@dataclass(frozen=True, eq=False, repr=False)
class _Bench:
    """What it takes to run the sweep's methods again: a problem for each space."""

    problems: Mapping[str, Problem]

    def take(self, items: Ints, spaces: Collection[str]) -> "_Bench":
        def part(problem: Problem) -> Problem:
            points = None if problem.points is None else problem.points[items]
            return replace(problem, d=problem.d.take(items.tolist()), points=points)

        return _Bench({name: part(self.problems[name]) for name in spaces})

    def solve(self, method: Method, ks: Collection[int]) -> tuple[Tree | None, Ints]:
        problem = replace(self.problems[method.space], ks=tuple(ks))
        return solve(problem, method.algorithm, method.linkage)

    def jumps(self, trees: Mapping[Method, Tree | None]) -> Floats:
        """Those of Ward's trees, which are built if the sweep has none."""
        built = {
            method.space: tree for method, tree in trees.items() if method.linkage == "ward.D2"
        }
        return jumps_of(
            [built.get(name) or hclust(one.d, "ward.D2") for name, one in self.problems.items()]
        )

    def tree_around(self, method: Method, clusters: Ints) -> Tree:
        """Ward's tree within each cluster, and then of their centres."""
        d = self.problems[method.space].d
        ward, everyone = Recipe(Method("", "hclust", "ward.D2"), d), np.arange(len(d))
        points = self.problems[method.space].points
        points = principal_coordinates(d, _AXES) if points is None else points
        centres = np.empty_like(points)
        for members in members_of(clusters):
            centres[members] = points[members].mean(axis=0)
        # Ward's linkage weighs a centre by its copies. They join first, even if centres coincide.
        centres = np.column_stack((centres, clusters * 1e-9 * (np.ptp(centres) or 1)))
        between = Merges.between(hclust(euclidean(centres), "ward.D2"), clusters)
        return ward.build_within(everyone, clusters, between)


def propose_by_distance(
    fits: Sequence[Fit],
    dissimilarities: Mapping[str, Dissimilarity],
    *,
    features: Features | None,
    voting: Collection[str],
    wanted: Sequence[int],
    seed: int,
) -> Proposal:
    """The methods of the `voting` spaces choose k, or one of those `wanted`, and a winner at it.

    With no groups, the headline is the whole set, and the finer levels are still its best cuts.
    """
    fit_of = {fit.method: fit for fit in fits}
    jurors = jurors_among([m for m in fit_of if m.space in voting] or list(fit_of))
    by_space = {method.space: method for method in fit_of}
    problems = {
        name: _problem(method, dissimilarities[name], features, seed)
        for name, method in by_space.items()
    }
    bench, spaces = _Bench(problems), list(dict.fromkeys(juror.space for juror in jurors))
    trees = {method: fit.tree for method, fit in fit_of.items()}
    jumps = _Bench({name: problems[name] for name in spaces}).jumps(trees)
    if not wanted and not any(trees.values()):
        wanted = [fit.partition.k for fit in fits]
    ks = np.union1d(candidate_ks(jumps, len(fits[0].curves.k)), wanted or [1]).astype(np.int64)
    cuts = {method: _cuts(fit, ks, bench) for method, fit in fit_of.items()}
    polled = poll(ks, cuts, jurors, jumps)
    contenders = _contenders(polled, wanted)
    best = contenders[0]
    rivals = leaders(polled.scores[best])
    winner, d = rivals[0], problems[rivals[0].space].d
    tree = trees[winner] or bench.tree_around(winner, cuts[winner][best])

    has_groups = ks[best] > 1 and _is_clumped(jurors, d, features, seed)
    levels, headline = _choose_levels(polled, int(ks[best]) if has_groups else 1)
    voters = jurors if len(d) <= _LARGE_SET else rivals

    def regroup(trial: Trial) -> Hierarchy:
        part = bench.take(trial.items, dict.fromkeys(voter.space for voter in voters))
        tried = np.minimum(ks[contenders], len(trial.items))
        solved = {voter: part.solve(voter, tried.tolist()) for voter in voters}
        jumps = part.jumps({voter: one[0] for voter, one in solved.items()})
        again = poll(tried, {voter: one[1] for voter, one in solved.items()}, voters, jumps)
        row = int(again.merits.argmax())
        method = leaders(again.scores[row])[0]
        tree = solved[method][0] or part.tree_around(method, solved[method][1][row])
        chosen = (tried[row] if k == ks[best] else min(k, len(tree)) for k in levels)
        return Hierarchy(tree, tree.cuts(chosen), np.zeros(len(levels)))

    reason = explain_no_groups(d, levels[-1] > 1)
    if has_groups:
        reason = explain_vote(winner, int(ks[best]), len(jurors), polled.agreement[best])
    ballots = {juror: cuts[juror][best] for juror in jurors}
    vote = Vote(ks[ks > 1], polled.agreement[ks > 1], int(ks[best]), ballots)
    verdicts = [Verdict(winner, polled.scores[best], bool(has_groups), reason, vote)] * len(LEVELS)
    found = Hierarchy(tree, tree.cuts(levels), np.zeros(len(levels)))
    return Proposal(np.arange(len(d)), found, verdicts, regroup, lambda *_: headline)


def _problem(method: Method, d: Dissimilarity, features: Features | None, seed: int) -> Problem:
    """The repeats work on the leading axes, which hold any groups."""
    points = None
    if features is not None:
        prepared = apply_preparation(features, method.preparation)
        points = in_own_span(metric_coordinates(prepared, method.metric), _AXES)
    return Problem(d, points, (), seed, _RESTARTS)


def _is_clumped(
    jurors: Sequence[Method], d: Dissimilarity, features: Features | None, seed: int
) -> bool:
    if features is None:
        return shows_groups(d, seed=seed)
    spaces = [Space(juror.preparation, juror.metric) for juror in jurors]
    return table_shows_groups(features, spaces, seed=seed)


def _cuts(fit: Fit, ks: Ints, bench: _Bench) -> Ints:
    if fit.tree is not None:
        return fit.tree.cuts(ks)
    missing = [k for k in ks.tolist() if k not in fit.flat]
    rows = dict(zip(missing, bench.solve(fit.method, missing)[1], strict=True)) if missing else {}
    return np.array([rows[k] if k in rows else fit.flat[k] for k in ks.tolist()])


def _contenders(polled: Poll, wanted: Sequence[int]) -> Ints:
    """The rows of the best few k. All agree on one cluster, so that is only a last resort."""
    allowed = np.isin(polled.ks, wanted) if wanted else (polled.ks > 1) | (len(polled.ks) == 1)
    ranked = np.argsort(-polled.merits, kind="stable")
    return ranked[allowed[ranked]][:_CONTENDERS]


def _choose_levels(polled: Poll, headline: int) -> tuple[list[int], int]:
    """A rising k for each level, and which of them is the headline.

    The others go by merit: a coarser one if there is one, then as unlike in k as can be had.
    """
    ranked = [k for k in polled.ks[np.argsort(-polled.merits, kind="stable")].tolist() if k > 1]
    chosen = [headline, *[k for k in ranked if k * _LEVEL_SPACING < headline][:1]]
    while len(chosen) < len(LEVELS):
        spacing = _LEVEL_SPACING ** len(chosen)
        apart = {k: min(max(k, other) / min(k, other) for other in chosen) for k in ranked}
        usable = [k for k in ranked if apart[k] > spacing] or [k for k in ranked if apart[k] > 1]
        chosen.append(usable[0] if usable else max(chosen))
    return sorted(chosen), sorted(chosen).index(headline)
