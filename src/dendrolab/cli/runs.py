"""`dendrolab runs`"""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, echo

from dendrolab.cli.flags import Flags


@Flags()
def command(
    dataset: Annotated[str | None, Option(help="Only this data set.")] = None,
    metric: Annotated[str | None, Option(help="Only this metric.")] = None,
    algorithm: Annotated[str | None, Option(help="Only this algorithm.")] = None,
    linkage: Annotated[str | None, Option(help="Only this linkage.")] = None,
    status: Annotated[
        Literal["finished", "failed", "killed", "running"] | None,
        Option(case_sensitive=False, help="Only runs in this state."),
    ] = None,
    answers: Annotated[
        bool, Option("--answers", help="Only each data set's own run, not those of its methods.")
    ] = False,
    experiment: Annotated[str | None, Option(help="Only this MLflow experiment.")] = None,
    where: Annotated[
        str, Option(help="An MLflow filter, such as 'metrics.silhouette > 0.4'.")
    ] = "",
    limit: Annotated[int, Option(min=1, help="The most runs to list.")] = 50,
    workspace: Path | None = None,
) -> None:
    """List logged runs, newest first."""
    from dendrolab.cluster.registry import linkage_name
    from dendrolab.runtime.terminal import show_table
    from dendrolab.tracking.history import open_history
    from dendrolab.tracking.listing import list_runs

    params = {
        "dataset": dataset,
        "metric": metric,
        "algorithm": algorithm,
        "linkage": linkage and linkage_name(linkage),
    }
    found = list_runs(
        open_history(workspace),
        params={name: value for name, value in params.items() if value},
        status=status,
        answers=answers,
        experiment=experiment,
        where=where,
    )
    rows = list(islice(found, limit))
    if not rows:
        echo("No run matches.")
        return
    show_table(rows)
    if next(found, None):
        echo(f"These are the newest {limit}; --limit shows more.")
