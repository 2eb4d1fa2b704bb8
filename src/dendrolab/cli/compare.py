"""`dendrolab compare`"""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from typer import Argument, Option

from dendrolab.cli.flags import Flags
from dendrolab.errors import InputError


@Flags()
def command(
    a: Annotated[
        str | None,
        Argument(
            help="A run's id, the start of it, or its name. Alone, an experiment's name.  "
            "[default: the last experiment used]"
        ),
    ] = None,
    b: Annotated[str | None, Argument(help="The run to compare it with.")] = None,
    experiment: Annotated[str | None, Option(help="The experiment, in place of A.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the page or the figure goes.")] = Path(
        "results"
    ),
    workspace: Path | None = None,
) -> None:
    """Compare all the runs of an experiment on one page, or two runs and their trees."""
    if a and experiment:
        raise InputError("give two runs or one experiment, not both")
    if a and b:
        _compare_runs(a, b, out, workspace)
    else:
        _compare_experiment(a or experiment, out, workspace)


def _compare_experiment(name: str | None, out: Path, workspace: Path | None) -> None:
    from dendrolab.core.outcome import Outcome, Section
    from dendrolab.runtime.terminal import show_outcome
    from dendrolab.storage.outputs import OutputFile
    from dendrolab.tracking.history import chosen_experiment, open_history
    from dendrolab.tracking.overview import read_overview

    store = open_history(workspace)
    overview = read_overview(store, chosen_experiment(store, name))
    if not (overview.answers or overview.grids):
        raise InputError(f"the experiment {overview.experiment!r} has no finished run")
    output = OutputFile(out / f"experiment_{quote(overview.experiment, safe=' ')}.html")
    with output.open() as handle:
        handle.write(overview.page())
    title = f"Experiment {overview.experiment}"
    show_outcome(Outcome([Section(title, [], overview.answers, output.notes, output.path)]))


def _compare_runs(a: str, b: str, out: Path, workspace: Path | None) -> None:
    from dendrolab.core.outcome import Outcome, Section
    from dendrolab.report.tanglegram import tanglegram
    from dendrolab.runtime.terminal import show_outcome
    from dendrolab.storage.outputs import OutputFile
    from dendrolab.tracking.history import find_run, logged_tree, open_history
    from dendrolab.tracking.listing import differences, short_id
    from dendrolab.validate.tree_comparison import compare_trees

    store = open_history(workspace)
    first, second = find_run(store, a), find_run(store, b)
    titles = tuple(f"{run.info.run_name} ({short_id(run)})" for run in (first, second))
    table = differences(first, second)
    lines = [] if table else ["No param or metric differs."]
    left, right, picture = logged_tree(store, first), logged_tree(store, second), None
    if left is None or right is None:
        lines.append("The trees are not compared, as a run has none.")
    elif len(set(left.ids) & set(right.ids)) < 2:
        lines.append("The trees are not compared, as they share fewer than two items.")
    else:
        likeness = compare_trees(left, right)
        lines += [
            f"Items in both trees: {likeness.leaves:,}",
            f"Robinson-Foulds distance: {likeness.robinson_foulds:,} "
            f"(normalised {likeness.normalised_robinson_foulds:.3f})",
            f"Cophenetic correlation: {likeness.cophenetic:.3f}",
        ]
        picture = out / f"tanglegram_{short_id(first)}_{short_id(second)}.svg"
        output = OutputFile(picture)
        with output.open() as handle:
            handle.write(tanglegram(left, right, titles=(titles[0], titles[1])))
        lines += output.notes
    title = f"A: {titles[0]}\nB: {titles[1]}"
    show_outcome(Outcome([Section(title, lines, table, look_at=picture)]))
