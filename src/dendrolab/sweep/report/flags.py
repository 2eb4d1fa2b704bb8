"""Items that deserve a second look."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dendrolab.core.features import Features
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.results import REMOTE, Analysis
from dendrolab.core.sequences import Sequences
from dendrolab.errors import name_some
from dendrolab.report.words import counted
from dendrolab.sweep.report.levels import Level
from dendrolab.sweep.report.wording import noun_of

_CALLED_FRAGMENT = re.compile(r"\(fragments?\)|\bpartial\b", re.IGNORECASE)
_FRAGMENT_SHARE = 0.7
# Labels that have little to do with the groups, such as sex or batch, would flag most items.
_LEAST_AGREEMENT = 0.2

_Finding = tuple[str, str, dict[int, str]]
"""A kind of flag, a sentence about it, and the reason for each item that it marks."""


@dataclass(frozen=True, repr=False)
class Flag:
    """`rows` has an id, a cluster, a reason and any description for each item flagged."""

    kind: str
    summary: str
    rows: list[dict[str, object]]


def find_flags(
    analysis: Analysis, levels: Mapping[str, Level], descriptions: Sequence[str]
) -> list[Flag]:
    """Unrelated sequences, fragments, duplicates and disagreement with the labels, if any."""
    headline = levels[analysis.answer.headline_level]
    ids, clusters = headline.partition.ids, headline.partition.clusters.tolist()
    described = any(descriptions)
    findings = [
        *_joined_by_model(levels),
        _unrelated(analysis),
        *_fragments(analysis, levels["fine"], descriptions),
        *_duplicates(analysis),
        *_disagreements(analysis, levels),
    ]

    def row(item: int, reason: str) -> dict[str, object]:
        cells = {"id": ids[item], "cluster": clusters[item], "reason": reason}
        return cells | ({"description": descriptions[item]} if described else {})

    return [
        Flag(
            kind,
            summary,
            [row(item, reasons[item]) for item in sorted(reasons, key=ids.__getitem__)],
        )
        for kind, summary, reasons in findings
        if reasons
    ]


def _joined_by_model(levels: Mapping[str, Level]) -> Iterator[_Finding]:
    """The members of each remote group that lie outside its largest family by alignment."""
    if REMOTE not in levels:
        return
    families, numbers = levels["coarse"].partition.clusters.tolist(), []
    reasons: dict[int, str] = {}
    for cluster in levels[REMOTE].clusters:
        held = Counter(families[item] for item in cluster.members if families[item] != UNASSIGNED)
        main = max(held, key=held.__getitem__, default=None)
        if added := [item for item in cluster.members if families[item] != main]:
            reason = f"only the language model puts it in remote cluster {cluster.number}"
            reasons |= dict.fromkeys(added, reason)
            numbers.append(str(cluster.number))
    summary = (
        f"{counted(len(reasons), 'sequence')} joined by the language model alone, which also "
        f"likes a shared fold or composition (remote clusters: {name_some(numbers, 20)})."
    )
    yield "model only", summary, reasons


def _unrelated(analysis: Analysis) -> _Finding:
    items = np.flatnonzero(analysis.answer.unrelated).tolist()
    summary = f"{counted(len(items), noun_of(analysis))} with no significant relative in this set."
    return "unrelated", summary, dict.fromkeys(items, "no significant relative")


def _fragments(analysis: Analysis, tight: Level, descriptions: Sequence[str]) -> Iterator[_Finding]:
    """Only the closest relatives say how long a sequence should be; other families differ."""
    sequences = analysis.dataset.data
    if not isinstance(sequences, Sequences):
        return
    reasons = {
        item: "described as incomplete"
        for item, description in enumerate(descriptions)
        if _CALLED_FRAGMENT.search(description)
    }
    for cluster in tight.clusters:
        lengths = {item: len(sequences.residues[item]) for item in cluster.members}
        # Fragments may be the majority.
        usual = np.quantile(list(lengths.values()), 0.75)
        for item, length in lengths.items():
            if length < _FRAGMENT_SHARE * usual:
                reasons[item] = f"length {length:,}; its closest relatives have {usual:,.0f}"
    summary = (
        f"{counted(len(reasons), noun_of(analysis))} described as incomplete, "
        "or much shorter than their closest relatives."
    )
    yield "fragments", summary, reasons


def _duplicates(analysis: Analysis) -> Iterator[_Finding]:
    data = analysis.dataset.data
    contents: Sequence[object]
    if isinstance(data, Sequences):
        contents = data.residues
    elif isinstance(data, Features):
        contents = [row.tobytes() for row in data.values]
    else:
        return
    originals: dict[object, int] = {}
    reasons = {
        item: f"identical to {data.ids[original]}"
        for item, content in enumerate(contents)
        if (original := originals.setdefault(content, item)) != item
    }
    summary = f"{counted(len(reasons), noun_of(analysis))} identical to another."
    yield "duplicates", summary, reasons


def _disagreements(analysis: Analysis, levels: Mapping[str, Level]) -> Iterator[_Finding]:
    """Each column of labels is held against the level that it matches best."""
    if not any(level.partition.k > 1 for level in levels.values()):
        return
    headline = levels[analysis.answer.headline_level]
    for column, label_of in analysis.dataset.labels.items():
        score = f"ari.{column}"
        if score in headline.scores:
            level = max([headline, *levels.values()], key=lambda level: level.scores[score])
            if level.scores[score] < _LEAST_AGREEMENT:
                continue
            reasons = _out_of_place(level, label_of)
            summary = (
                f"The column “{column}” matches the {level.name} level best (adjusted Rand index "
                f"{level.scores[score]:.2f}), and disagrees with it for "
                f"{counted(len(reasons), noun_of(analysis))}."
            )
            yield "labels", summary, reasons


def _out_of_place(level: Level, label_of: Mapping[str, str]) -> dict[int, str]:
    """Items with another label than most of their cluster, or away from most of their label."""
    numbers = level.partition.clusters.tolist()
    pairs = {
        item: (numbers[item], label_of[name])
        for item, name in enumerate(level.partition.ids)
        if name in label_of and numbers[item] != UNASSIGNED
    }
    main_label: dict[int, str] = {}
    main_cluster: dict[str, int] = {}
    for (number, label), _ in Counter(sorted(pairs.values())).most_common():
        main_label.setdefault(number, label)
        main_cluster.setdefault(label, number)
    reasons = {}
    for item, (number, label) in pairs.items():
        place = f"labelled {label}, in {level.name} cluster {number}"
        if label != main_label[number]:
            reasons[item] = f"{place}, where {main_label[number]} is commonest"
        elif number != main_cluster[label]:
            reasons[item] = f"{place}, but that label is commonest in cluster {main_cluster[label]}"
    return reasons
