"""Serving an ASGI application to this machine alone."""

import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from dendrolab.errors import ServiceError
from dendrolab.network.environment import LOOPBACK

if TYPE_CHECKING:
    import uvicorn

Application = Callable[[Any, Any, Any], Awaitable[None]]


def listen(port: int | None = None, *, usual: int = 0) -> socket.socket:
    """Listen on `port`; without one, on the `usual` port if it is free, or else on any."""
    try:
        listener = socket.create_server((LOOPBACK, usual if port is None else port))
    except OSError as error:
        if port is None and usual:
            return listen()
        raise ServiceError(
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}; try another --port"
        ) from None
    # Accepted connections inherit this; without it each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


def new_secret() -> str:
    return secrets.token_hex(24)


def web_server(application: Application, secret: str) -> "uvicorn.Server":
    """A quiet server for those who have the secret; start it with `.run([listener])`."""
    import uvicorn

    from dendrolab.network.access import guarded

    config = uvicorn.Config(
        guarded(application, secret), log_level="error", lifespan="on", timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)
