"""A service's failure names its address, but never the password in it."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dendrolab.errors import ServiceError
from dendrolab.network.environment import prepare_environment
from dendrolab.runtime.prefect_server import PrefectServer
from dendrolab.storage.workspace import Workspace
from dendrolab.tracking.store import Store


class Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(401)


def test_a_prefect_server_that_refuses():
    prepare_environment()
    from dendrolab.runtime.prefect_client import connected

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://lab:secret@127.0.0.1:{server.server_port}/api"
        with pytest.raises(ServiceError, match="401") as caught, connected(PrefectServer(url)):
            pass
        server.shutdown()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+no+driver"])
def test_an_mlflow_store_of_a_misspelt_kind(scheme, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{scheme}://lab:secret@127.0.0.1/runs")
    with pytest.raises(ServiceError, match=r"127\.0\.0\.1/runs") as caught:
        Store(Workspace(tmp_path))
    assert "secret" not in str(caught.value)
