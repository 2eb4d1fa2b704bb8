"""What the cross-validation found, in the words and tables of its page and of the terminal."""

from collections.abc import Iterator
from math import isnan

from dendrolab.taxonomy.crossval import Condition, Trial
from dendrolab.taxonomy.report.crossval_figures import Trials, describe, describe_test
from dendrolab.taxonomy.settings import CrossvalSettings

Row = dict[str, object]


def telling_rank(condition: Condition, trial: Trial) -> str:
    """The rank that was removed, or else species or the lowest."""
    removed = condition.test.partition(" ")[0]
    return next(rank for rank in (removed, "species", trial.ranks[-1]) if rank in trial.ranks)


def headline(trials: Trials) -> list[str]:
    """A sentence for each method in the first test, the best first, and one on naming nothing."""
    first = next(iter(trials))
    rank = telling_rank(first, trials[first])
    measured = _by_method(trials, first, rank)
    lines = [f"{describe(first)}, at the rank of {rank}:"]
    for method in sorted(measured, key=lambda method: -measured[method]["accuracy"]):
        found = measured[method]["true_positive_rate"]
        named = measured[method]["overclassification_rate"]
        deeds = [
            *[f"found {found:.1%} of the known"] * (not isnan(found)),
            *[f"wrongly named {named:.1%} of the novel"] * (not isnan(named)),
        ]
        accuracy = f"accuracy {measured[method]['accuracy']:.1%}"
        lines.append(f"{method} {' and '.join(deeds) or 'had no named query'} ({accuracy}).")
    anyone = measured[first.method]
    counts = f"{anyone['known']:,} queries' taxa were known and {anyone['novel']:,} novel"
    return [*lines, f"Naming nothing would score {anyone['accuracy_of_no_name']:.1%}: {counts}."]


def summary(trials: Trials) -> list[Row]:
    rows: list[Row] = []
    for condition, trial in trials.items():
        rank = telling_rank(condition, trial)
        rows.append(
            {
                "Test": condition.test,
                "Reads": condition.reads,
                "Rank": rank,
                **_scores(trials, condition, rank),
                "CPU (s)": trial.prepare_seconds + trial.classify_seconds,
            }
        )
    return rows


def details(trials: Trials) -> dict[str, list[Row]]:
    """A table for each test and read type, with the methods side by side at each rank."""
    tables: dict[str, list[Row]] = {}
    for rank in next(iter(trials.values())).ranks:
        for condition, trial in trials.items():
            measured = trial.by_rank()[rank]
            tables.setdefault(describe(condition), []).append(
                {
                    "Rank": rank,
                    **_scores(trials, condition, rank),
                    "Known misnamed": measured["misclassification_rate"],
                    "Known missed": measured["underclassification_rate"],
                    "Known": measured["known"],
                    "Novel": measured["novel"],
                    "Unnamed": trial.queries - measured["known"] - measured["novel"],
                }
            )
    return tables


def splits_run(trials: Trials, settings: CrossvalSettings) -> Iterator[str]:
    """A sentence for each test that ran."""
    for test, trial in {condition.test: trial for condition, trial in trials.items()}.items():
        if test == "folds":
            dealt = "drawn with replacement" if settings.replacement else "dealt"
            how = f"the records were {dealt} into {trial.splits} parts, each tested in turn"
        elif test in trial.ranks:
            parts = f"{trial.splits} random part{'s' * (trial.splits > 1)}"
            how = f"{parts} of that rank's taxa left the reference, one at a time"
        else:
            how = "these records were tested against the rest"
        yield f"{describe_test(test)}: {how} ({trial.queries:,} queries)."


def notes(trials: Trials, settings: CrossvalSettings) -> list[str]:
    done = {condition.test for condition in trials}
    return [
        f"The {test} test was left out: the reference has fewer than two taxa of that rank."
        for test in settings.test
        if test not in done
    ]


def _by_method(trials: Trials, like: Condition, rank: str) -> dict[str, dict[str, float]]:
    return {
        condition.method: trial.by_rank()[rank]
        for condition, trial in trials.items()
        if condition._replace(method=like.method) == like
    }


def _scores(trials: Trials, condition: Condition, rank: str) -> Row:
    methods = _by_method(trials, condition, rank)
    own = methods[condition.method]
    accuracies = [measured["accuracy"] for measured in methods.values()]
    return {
        "Method": condition.method,
        "Best": "\N{CHECK MARK}" * (own["accuracy"] == max(accuracies) > min(accuracies)),
        "Known found": own["true_positive_rate"],
        "Novel named": own["overclassification_rate"],
        "Accuracy": own["accuracy"],
        "Naming nothing": own["accuracy_of_no_name"],
    }
