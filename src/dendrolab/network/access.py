"""Who may use an embedded server: whoever has its secret, and no other site's page."""

import base64
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dendrolab.network.environment import LOOPBACK

_NO_SECRET = "Open the link that dendrolab printed when it started this server, with its token."


def guarded(application: ASGIApp, secret: str) -> ASGIApp:
    """The secret comes as `?token=`, which also sets a cookie, or in `Authorization`."""

    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await application(scope, receive, send)
        request = HTTPConnection(scope)
        # Browsers share cookies between ports, and two servers may run at once.
        cookie = f"dendrolab-{scope['server'][1]}"
        is_link = _equals(request.query_params.get("token", ""), secret)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                value = f"{cookie}={secret}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", value)
            await send(message)

        if not _is_same_origin(request):
            refusal = PlainTextResponse("Other web origins are refused.", 403)
        elif is_link or _has_secret(request, cookie, secret):
            return await application(scope, receive, send_with_cookie if is_link else send)
        else:
            refusal = PlainTextResponse(_NO_SECRET, 401)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        return await refusal(scope, receive, send)

    return admit


def _has_secret(request: HTTPConnection, cookie: str, secret: str) -> bool:
    """Prefect's client sends it as Basic, and MLflow's as Bearer."""
    header = request.headers.get("authorization", "")
    return (
        _equals(request.cookies.get(cookie, ""), secret)
        or _equals(header, f"Bearer {secret}")
        or _equals(header, f"Basic {base64.b64encode(secret.encode()).decode()}")
    )


def _equals(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(), expected.encode())


def _is_same_origin(request: HTTPConnection) -> bool:
    """The host's name is checked too, against DNS rebinding."""
    host = request.headers.get("host", "")
    own_origin = f"http://{host}"
    is_local = host.partition(":")[0] in (LOOPBACK, "localhost")
    return is_local and request.headers.get("origin", own_origin) == own_origin
