"""The study's conclusions, each measured on its own trees and on corrected ones."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from math import isnan
from statistics import mean
from typing import NamedTuple

from dendrolab.cluster.registry import DEFAULT_LINKAGES
from dendrolab.core.dataset import Labels
from dendrolab.core.partition import Partition
from dendrolab.core.results import Analysis, Answer, Method
from dendrolab.core.tree import Tree
from dendrolab.study.rebuild import METRIC, WARD, Rebuilt
from dendrolab.validate.agreement import adjusted_rand, agreement_with_labels

AGREES = 0.8
"""The adjusted Rand index from which two sets of groups count as the same."""

Trees = dict[Method, Tree]
Finding = tuple[str, bool]
"""What was measured, and whether it bears the claim out."""


class Conclusion(NamedTuple):
    """`holds` is judged on the corrected result alone."""

    claim: str
    as_published: str
    corrected: str
    holds: bool

    def row(self) -> dict[str, object]:
        """The conclusion as a row of a table."""
        return {
            "claim": self.claim,
            "as published": self.as_published,
            "corrected": self.corrected,
            "verdict": "holds" if self.holds else "does not hold",
        }


def agreement_text(partition: Partition, labels: Labels) -> str:
    """The adjusted Rand index against each kind of label, in words."""
    scores = agreement_with_labels(partition, labels)
    return ", ".join(f"{scores[f'ari.{level}']:z.2f} with {level}" for level in labels)


def _ward_finds(level: str, trees: Trees, labels: Labels) -> Finding:
    tree, classes = trees[WARD], len(set(labels[level].values()))
    groups = Partition(tree.ids, tree.cut(classes))
    agrees = agreement_with_labels(groups, labels)[f"ari.{level}"] >= AGREES
    return f"Ward's tree cut at {classes}: ARI {agreement_text(groups, labels)}", agrees


def _single_is(extreme: Callable[[list[float]], float], trees: Trees, _: Labels) -> Finding:
    values = {name: trees[Method(METRIC, "hclust", name)].coefficient for name in DEFAULT_LINKAGES}
    single, others = values.pop("single"), list(values.values())
    text = f"{single:.2f}; the others {min(others):.2f} to {max(others):.2f}"
    return text, single == extreme([single, *others])


def _single_is_undefined(trees: Trees, _: Labels) -> Finding:
    value = trees[Method(METRIC, "hclust", "single")].coefficient
    return "undefined" if isnan(value) else f"{value:.2f}", isnan(value)


def _linkage_decides(trees: Trees, _: Labels) -> Finding:
    ours, theirs = (
        [trees[Method(METRIC, algorithm, name)].cut(4) for name in DEFAULT_LINKAGES]
        for algorithm in ("hclust", "agnes")
    )
    algorithms = mean(map(adjusted_rand, ours, theirs))
    linkages = mean(adjusted_rand(*pair) for pair in combinations(ours, 2))
    text = f"cut at 4: ARI {algorithms:z.2f} between algorithms, {linkages:z.2f} between linkages"
    return text, algorithms > linkages


_LINKAGE_DECIDES = "Four groups depend more on the linkage than on hclust or agnes."
_CLAIMS: dict[str, dict[str, Callable[[Trees, Labels], Finding]]] = {
    "abc": {
        "Ward's four groups are the four families.": partial(_ward_finds, "family"),
        "Single linkage has the lowest coefficient.": partial(_single_is, min),
        _LINKAGE_DECIDES: _linkage_decides,
    },
    "h1": {
        "Ward's groups follow the four clades.": partial(_ward_finds, "clade"),
        "Single linkage has no defined coefficient.": _single_is_undefined,
        _LINKAGE_DECIDES: _linkage_decides,
    },
    "cytc": {"Single linkage has the highest coefficient.": partial(_single_is, max)},
}


def _same_groups(published: Partition, answer: Answer) -> Conclusion:
    """The same number of groups is not enough: some level must also have the same members."""
    as_labels = {"study": dict(zip(published.ids, map(str, published.clusters), strict=True))}
    scores = {
        name: agreement_with_labels(level.partition, as_labels)["ari.study"]
        for name, level in answer.levels.items()
    }
    closest = max(scores, key=scores.__getitem__)
    score, k = scores[closest], answer.levels[closest].partition.k
    return Conclusion(
        f"The set divides into Ward's {published.k} groups.",
        f"the silhouette peaks at {published.k}",
        f"the closest level, {closest}, has {k} groups, at ARI {score:z.2f} with them",
        answer.has_groups and score >= AGREES,
    )


def weigh_conclusions(rebuilt: Rebuilt, analysis: Analysis) -> list[Conclusion]:
    """Test what the study concluded of one data set against the default analysis of it."""
    conclusions = [_same_groups(rebuilt.groups(), analysis.answer)]
    corrected = {fit.method: fit.tree for fit in analysis.fits if fit.tree is not None}
    labels = analysis.dataset.labels
    for claim, measure in _CLAIMS[analysis.dataset.name].items():
        before, _ = measure(rebuilt.trees, labels)
        conclusions.append(Conclusion(claim, before, *measure(corrected, labels)))
    return conclusions
