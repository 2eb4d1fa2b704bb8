"""The cross-validation's comparison plots."""

from collections.abc import Iterator, Mapping

import numpy as np

from dendrolab.report.curves import Line, Panel, line_grid
from dendrolab.report.palette import INK, MUTED, RULE, colour
from dendrolab.report.svg import MARGIN, Drawing, Scale, box, shorten
from dendrolab.taxonomy.crossval import Condition, Trial

Trials = Mapping[Condition, Trial]

_TESTS = {"folds": "Random folds", "tenth": "Every tenth record"}
_READS = {"full": "full length", "250bp": "250 bp", "art": "250 bp from ART"}
_PANEL_WIDTH, _BAR, _RANK_GAP, _TITLE_ROOM = 250, 11, 7, 18
_MOST_COLUMNS, _FEWEST_CALLS = 5, 30


def describe_test(test: str) -> str:
    return _TESTS.get(test, f"{test[0].upper()}{test[1:]} removed")


def describe(condition: Condition) -> str:
    return f"{describe_test(condition.test)}, {_READS[condition.reads]}"


def accuracy_bars(trials: Trials, name: str) -> bytes:
    """A panel for each test and read type, with a bar for each rank and method."""
    methods = list(dict.fromkeys(condition.method for condition in trials))
    panels: dict[str, list[Trial]] = {}
    for condition in sorted(trials, key=lambda condition: list(_READS).index(condition.reads)):
        panels.setdefault(describe(condition), []).append(trials[condition])
    columns = min(len({condition.test for condition in trials}), _MOST_COLUMNS)
    drawing = Drawing("Accuracy at each rank (%)", shorten(name, 80))
    width = MARGIN + max(columns, 2) * _PANEL_WIDTH
    top = drawing.legend(drawing.top, width, "", [(m, colour(i)) for i, m in enumerate(methods)])
    ranks = next(iter(trials.values())).ranks
    height = len(ranks) * (len(methods) * _BAR + _RANK_GAP) + 2 * _TITLE_ROOM
    for number, (title, by_method) in enumerate(panels.items()):
        row, column = divmod(number, columns)
        left, first = MARGIN + column * _PANEL_WIDTH, top + row * height + _TITLE_ROOM
        drawing.text(left, first - 12, shorten(title, 38), bold=True)
        _draw_bars(drawing, by_method, left, first)
    return drawing.finish(width, top + -(-len(panels) // columns) * height)


def _draw_bars(drawing: Drawing, by_method: list[Trial], left: float, top: float) -> None:
    across, height = Scale(0, 1, left + 68, left + _PANEL_WIDTH - 46), len(by_method) * _BAR
    for rank in by_method[0].ranks:
        measured = [trial.by_rank()[rank] for trial in by_method]
        accuracies = [one["accuracy"] for one in measured]
        drawing.text(left, top + height / 2, shorten(rank, 11))
        for place, accuracy in enumerate(accuracies):
            y, best = top + place * _BAR, accuracy == max(accuracies) > min(accuracies)
            for share, ink in ((1, RULE), (accuracy, colour(place))):
                drawing.fill(box(across.start, y, across(share) - across.start, _BAR - 2), ink)
            figure, ink = f"{100 * accuracy:.1f}", INK if best else MUTED
            drawing.text(across.end + 28, y + 4, figure, anchor="end", size=9, fill=ink, bold=best)
        floor = across(measured[0]["accuracy_of_no_name"])
        drawing.stroke(f"M{floor:.1f} {top - 1:.1f}v{height}", INK, dashed=True)
        top += height + _RANK_GAP


def confidence_curves(trials: Trials, name: str) -> bytes:
    """Stated against observed confidence in the first test, at the two lowest ranks."""
    panels: dict[str, list[Line]] = {}
    for title, rank, method, trial in _lowest_ranks(trials):
        bands = trial.by_confidence[trial.ranks.index(rank)]
        calls, stated, right = bands[bands[:, 0] >= _FEWEST_CALLS].T
        observed = right / calls
        error = 2 * np.sqrt(observed * (1 - observed) / calls)
        lines = panels.setdefault(title, [])
        lines.append(Line(stated / calls, observed, method, error))
    exact = Line([0, 1], [0, 1], "as stated")
    return line_grid(
        [Panel(title, [*lines, exact], "Stated", "Share right") for title, lines in panels.items()],
        title="Stated confidence against the share of names that were right",
        subtitle=_subtitle(trials, name),
        columns=_MOST_COLUMNS,
    )


def cutoff_curves(trials: Trials, name: str) -> bytes:
    """What each method trades as its cutoff rises, in the first test, at the two lowest ranks."""
    panels: dict[str, list[Line]] = {}
    for title, rank, method, trial in _lowest_ranks(trials):
        # LCA has no cutoff to vary: it demands that all near-best hits agree.
        curve = [trial.by_rank()[rank]] if method == "lca" else trial.along_curve(rank)[:-1]
        named = [100 * measured["overclassification_rate"] for measured in curve]
        found = [100 * measured["true_positive_rate"] for measured in curve]
        panels.setdefault(title, []).append(Line(named, found, method))
    return line_grid(
        [
            Panel(title, lines, "Novel named (%)", "Known found (%)")
            for title, lines in panels.items()
        ],
        title="Known taxa found against novel ones named, by cutoff",
        subtitle=_subtitle(trials, name),
        columns=_MOST_COLUMNS,
    )


def _lowest_ranks(trials: Trials) -> Iterator[tuple[str, str, str, Trial]]:
    """A panel's title, its rank, and each method with its trial in the first test."""
    first = next(iter(trials))
    ranks = trials[first].ranks
    for rank in ranks[: (*ranks, "species").index("species") + 1][:-3:-1]:
        for condition, trial in trials.items():
            if condition.test == first.test:
                title = f"{rank.capitalize()}, {_READS[condition.reads]}"
                yield title, rank, condition.method, trial


def _subtitle(trials: Trials, name: str) -> str:
    return f"{shorten(name, 60)}. {describe_test(next(iter(trials)).test)}"
