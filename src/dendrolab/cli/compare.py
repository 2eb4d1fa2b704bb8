"""`dendrolab compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from dendrolab.cli.flags import Flags


@Flags()
def command(
    a: Annotated[str, Argument(help="A run's id, the start of it, or its name.")],
    b: Annotated[str, Argument(help="The run to compare it with.")],
    out: Path | None = None,
    workspace: Path | None = None,
) -> None:
    """Show how two runs differ, and draw their trees face to face."""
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
        picture = (out or Path("results")) / f"tanglegram_{short_id(first)}_{short_id(second)}.svg"
        output = OutputFile(picture)
        with output.open() as handle:
            handle.write(tanglegram(left, right, titles=(titles[0], titles[1])))
        lines += output.notes
    title = f"A: {titles[0]}\nB: {titles[1]}"
    show_outcome(Outcome([Section(title, lines, table, look_at=picture)]))
