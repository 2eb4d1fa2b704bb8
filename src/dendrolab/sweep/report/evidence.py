"""The case for a table's groups: the methods' vote, and the features that set each apart."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dendrolab.core.features import Features
from dendrolab.core.results import Analysis, Vote
from dendrolab.distance.features import metric_coordinates
from dendrolab.distance.preparation import apply_preparation
from dendrolab.report.curves import Line, Panel, line_grid
from dendrolab.report.raster import render_png
from dendrolab.report.strips import spread
from dendrolab.sweep.report.wording import method_title

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEATURES_EACH, _MOST_IN_MATRIX = 20, 400
# A juror dissents if it agrees with the others less than this share as well as the winner does.
_DISSENT = 0.7


class VoteShown(NamedTuple):
    """`matrix` is a PNG, `curve` an SVG, and `dissenters` are titles with their agreement."""

    matrix: bytes
    curve: bytes
    k: int
    jurors: int
    dissenters: list[tuple[str, float]]


def show_vote(analysis: Analysis) -> VoteShown | None:
    """None unless several methods voted."""
    vote, scores = analysis.answer.vote, analysis.answer.selection_scores
    if vote is None or len(vote.ballots) < 2 or not len(vote.ks):
        return None
    panel = Panel(
        "",
        [Line(vote.ks, vote.agreement)],
        "Number of clusters, k",
        "Mean adjusted Rand index",
        vote.k,
    )
    least = _DISSENT * max(scores.values())
    dissenters = [(method_title(one), scores[one]) for one in vote.ballots if scores[one] < least]
    curve = line_grid([panel], title="Agreement at each k")
    return VoteShown(_consensus(analysis, vote), curve, vote.k, len(vote.ballots), dissenters)


def _consensus(analysis: Analysis, vote: Vote) -> bytes:
    tree = analysis.answer.tree
    place_of = dict(zip(tree.ids, np.argsort(tree.leaf_order).tolist(), strict=True))
    order = np.argsort([place_of[name] for name in analysis.dissimilarity.ids])
    shown = order[spread(len(order), _MOST_IN_MATRIX)]
    together = np.mean([one[shown, np.newaxis] == one[shown] for one in vote.ballots.values()], 0)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        image = axes.imshow(together, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
        axes.set(title=f"Consensus at k = {vote.k}", xticks=[], yticks=[])
        figure.colorbar(image, label="Share of methods that join the pair", shrink=0.8)

    return render_png(draw, size=(4.6, 3.8))


def top_features(analysis: Analysis) -> list[dict[str, object]]:
    """For each headline group, the features that differ most from the other items.

    The effect is the difference of means, as the winning method sees the values, over their
    spread within the two sides plus the typical feature's, which keeps quiet features from winning.
    """
    table, answer = analysis.dataset.data, analysis.answer
    partition = answer.headline.partition
    if not isinstance(table, Features) or partition.k < 2:
        return []
    prepared = apply_preparation(table, answer.method.preparation)
    seen = metric_coordinates(prepared, answer.method.metric)[:, : len(table.columns)]
    seen = seen - seen.mean(axis=0)
    squares, totals, rows = (seen**2).sum(axis=0), table.values.sum(axis=0), []
    for number in partition.numbers:
        inside = partition.clusters == number
        size, rest = int(inside.sum()), int((~inside).sum())
        gap = seen[inside].mean(axis=0) * len(seen) / rest
        within = np.sqrt(np.maximum(squares - gap**2 * size * rest / len(seen), 0) / len(seen))
        usual = np.median(within[within > 0]) if within.any() else 1.0
        effects, sums = gap / (within + usual), table.values[inside].sum(axis=0)
        rows += [
            {
                "cluster": number,
                "feature": table.columns[column],
                "effect": round(float(effects[column]), 3),
                "mean_inside": float(sums[column] / size),
                "mean_outside": float((totals[column] - sums[column]) / rest),
            }
            for column in np.argsort(-np.abs(effects), kind="stable")[:_FEATURES_EACH].tolist()
        ]
    return rows
