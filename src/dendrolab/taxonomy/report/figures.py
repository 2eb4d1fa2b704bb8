"""The cross-validation's comparison plots."""

from collections.abc import Mapping

from dendrolab.report.curves import Line, Panel, line_grid
from dendrolab.report.palette import MUTED, RULE, colour
from dendrolab.report.svg import MARGIN, Drawing, Scale, box, shorten
from dendrolab.taxonomy.crossval import Condition, Trial

Trials = Mapping[Condition, Trial]

_TESTS = {"folds": "Random folds", "tenth": "Every tenth record"}
_READS = {"full": "full length", "250bp": "250 bp", "art": "250 bp from ART"}
_PANEL_WIDTH, _BAR, _RANK_GAP, _TITLE_ROOM = 240, 11, 7, 18


def describe(condition: Condition) -> str:
    test = _TESTS.get(condition.test, f"{condition.test.capitalize()} removed")
    return f"{test}, {_READS[condition.reads]}"


def accuracy_bars(trials: Trials, name: str) -> bytes:
    """A panel for each test and read type, with a bar for each rank and method."""
    tests, reads, methods = (
        list(dict.fromkeys(condition[at] for condition in trials)) for at in (1, 2, 3)
    )
    ranks = next(iter(trials.values())).ranks
    drawing = Drawing("Accuracy at each rank (%)", shorten(name, 80))
    width = MARGIN + max(len(tests), 2) * _PANEL_WIDTH
    top = drawing.legend(drawing.top, width, "", [(m, colour(i)) for i, m in enumerate(methods)])
    rank_height = len(methods) * _BAR + _RANK_GAP
    height = len(ranks) * rank_height + 2 * _TITLE_ROOM
    for condition, trial in trials.items():
        left = MARGIN + tests.index(condition.test) * _PANEL_WIDTH
        first = top + reads.index(condition.reads) * height + _TITLE_ROOM
        across = Scale(0, 1, left + 52, left + _PANEL_WIDTH - 50)
        place = methods.index(condition.method)
        if place == 0:
            drawing.text(left, first - 12, describe(condition), bold=True)
            for row, rank in enumerate(ranks):
                drawing.text(left, first + (row + 0.5) * rank_height - _RANK_GAP / 2, rank)
        for row, measured in enumerate(trial.by_rank().values()):
            y, accuracy = first + row * rank_height + place * _BAR, measured["accuracy"]
            drawing.fill(box(across.start, y, across.end - across.start, _BAR - 2), RULE)
            drawing.fill(
                box(across.start, y, across(accuracy) - across.start, _BAR - 2), colour(place)
            )
            drawing.text(
                across.end + 30, y + 4, f"{100 * accuracy:.1f}", anchor="end", size=9, fill=MUTED
            )
    return drawing.finish(width, top + len(reads) * height)


def cutoff_curves(trials: Trials, name: str) -> bytes:
    """What each method trades as its cutoff rises, in the first test, at the two lowest ranks."""
    first = next(iter(trials))
    panels: dict[str, list[Line]] = {}
    for rank in trials[first].ranks[:-3:-1]:
        for condition, trial in trials.items():
            if condition.test == first.test:
                # LCA has no cutoff to vary: it demands that all near-best hits agree.
                fixed = condition.method == "lca"
                curve = [trial.by_rank()[rank]] if fixed else trial.along_curve(rank)[:-1]
                named = [100 * measured["overclassification_rate"] for measured in curve]
                accuracy = [100 * measured["accuracy"] for measured in curve]
                title = f"{rank.capitalize()}, {_READS[condition.reads]}"
                panels.setdefault(title, []).append(Line(named, accuracy, condition.method))
    return line_grid(
        [
            Panel(title, lines, "Novel taxa named (%)", "Accuracy (%)")
            for title, lines in panels.items()
        ],
        title="Accuracy against naming novel taxa, by cutoff",
        subtitle=f"{shorten(name, 60)}: {describe(first).partition(',')[0].lower()}",
        columns=4,
    )
