"""MLflow's page, set up for our runs. It keeps its layout in the browser, so a script must."""

import json

from starlette.responses import HTMLResponse
from starlette.types import Receive, Scope, Send

from dendrolab.network.loopback import Application
from dendrolab.tracking.history import last_flow
from dendrolab.tracking.local import artifact_root
from dendrolab.tracking.mlflow_internals import browser_settings, index_page, server_application
from dendrolab.tracking.store import Store
from dendrolab.tracking.view import VIEWS, view_of

_NEWEST_EXPERIMENTS = 20

# What the user then changes stays, until we have something new to offer under the same key.
_SCRIPT = """<script>
for (const [key, value] of Object.entries(%s)) {
  if (localStorage.getItem("dendrolab " + key) !== value) {
    localStorage.setItem("dendrolab " + key, value);
    localStorage.setItem(key, value);
  }
}
</script>"""


def mlflow_application(store: Store, experiment_id: str) -> Application:
    """This experiment, and the newest others, open with the columns of their last flow."""
    with store.errors():
        shown = {experiment_id, *store.experiment_ids()[:_NEWEST_EXPERIMENTS]}
    settings = browser_settings(
        {id_: VIEWS[view_of(last_flow(store, id_))].layout() for id_ in shown}
    )
    application = server_application(store.uri, artifact_root(store.workspace))
    script = _SCRIPT % json.dumps(settings).replace("<", "\\u003c")
    page = index_page().replace("</head>", f"{script}</head>")

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"] == "/":
            await HTMLResponse(page, headers={"X-Frame-Options": "SAMEORIGIN"})(
                scope, receive, send
            )
        else:
            await application(scope, receive, send)

    return serve
