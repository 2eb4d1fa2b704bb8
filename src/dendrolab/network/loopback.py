"""Serving an ASGI application to this machine alone."""

import os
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


def same_origin_only(application: Application) -> Application:
    """Refuse what another site's page asks the user's browser to send, DNS rebinding included."""
    from starlette.responses import PlainTextResponse

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan" or _is_same_origin(dict(scope["headers"])):
            await application(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Other web origins are refused.", 403)(scope, receive, send)

    return guarded


def _is_same_origin(headers: dict[bytes, bytes]) -> bool:
    host = headers.get(b"host", b"")
    own_origin = b"http://" + host
    is_local = host.partition(b":")[0].decode("latin-1") in (LOOPBACK, "localhost")
    return is_local and headers.get(b"origin", own_origin) == own_origin


def web_server(application: Application) -> "uvicorn.Server":
    """A quiet server; start it with `.run([listener])`."""
    import uvicorn

    config = uvicorn.Config(
        same_origin_only(application), log_level="error", lifespan="on", timeout_graceful_shutdown=5
    )
    return uvicorn.Server(config)
