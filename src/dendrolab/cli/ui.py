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
    """Open the runs in MLflow, served to you alone."""
    from dendrolab.network.loopback import address, listen, new_secret, web_server
    from dendrolab.tracking.front_page import mlflow_application
    from dendrolab.tracking.history import chosen_experiment, last_flow, open_history
    from dendrolab.tracking.view import runs_table_link, view_of

    store = open_history(workspace)
    experiment_id = chosen_experiment(store, experiment)
    store.add_views(experiment_id)
    launcher = store.workspace.private("browser") / "open.html" if browser else None
    if store.uri.startswith(("http://", "https://")):
        view = view_of(last_flow(store, experiment_id))
        front_page = without_password(store.uri).rstrip("/") + "/"
        _show(runs_table_link(front_page, experiment_id, view), launcher)
        return
    with listen(port, usual=USUAL_PORT) as listener, suppress(KeyboardInterrupt):
        secret = new_secret()
        server = web_server(mlflow_application(store, experiment_id), secret)
        _show(runs_table_link(f"{address(listener)}/?token={secret}", experiment_id), launcher)
        echo("Stop with Ctrl-C.")
        server.run([listener])


def _show(link: str, launcher: Path | None) -> None:
    """The browser is given a private page that leads on: all users can read its arguments."""
    import html
    import threading
    import webbrowser

    echo(link)
    if launcher:
        launcher.touch(mode=0o600)
        launcher.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[launcher.as_uri()], daemon=True).start()
