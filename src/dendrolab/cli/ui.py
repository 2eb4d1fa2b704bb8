"""`dendrolab ui`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from dendrolab.cli.flags import Flags
from dendrolab.errors import without_password

USUAL_PORT = 5000


@Flags()
def command(
    port: Annotated[
        int | None, Option(min=0, max=65535, help="The port.  [default: 5000, if free]")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    experiment: Annotated[
        str | None, Option(help="The MLflow experiment.  [default: the last one used]")
    ] = None,
    workspace: Path | None = None,
) -> None:
    """Open the runs in MLflow, served to this machine alone."""
    from dendrolab.network.loopback import address, listen, web_server
    from dendrolab.tracking.history import open_history, our_runs
    from dendrolab.tracking.view import mlflow_application, runs_table_link

    store = open_history(workspace)
    if experiment:
        experiment_id = store.find_experiment(experiment)
    else:
        experiment_id = next((run.info.experiment_id for run in our_runs(store)), "0")
    if store.uri.startswith(("http://", "https://")):
        _show(runs_table_link(without_password(store.uri), experiment_id), browser)
        return
    with listen(port, usual=USUAL_PORT) as listener, suppress(KeyboardInterrupt):
        server = web_server(mlflow_application(store))
        _show(runs_table_link(address(listener), experiment_id), browser)
        echo("Stop with Ctrl-C.")
        server.run([listener])


def _show(link: str, browser: bool) -> None:
    import threading
    import webbrowser

    echo(link)
    if browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
