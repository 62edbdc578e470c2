"""Keeps the other users of a machine out of a web server on loopback, as Jupyter does.

The server prints an address that carries a random secret. A request is let in if it has that secret in its
query, in the cookie that such a request is given, or in an Authorization header.
"""

import os
import secrets
import socket
from base64 import b64decode
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from wdw_core.errors import WdwError

_PARAMETER = "token"
_NOT_CACHED = {"Cache-Control": "no-store"}
_REFUSAL = (
    "Open the whole address that wdw printed when it started this server, with its ?token=... part. "
    "The address changes at each start.\n"
)


def listen_on_loopback(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise WdwError(f"Port {port} cannot be used: {cause}. Choose another with --port.") from error


def new_secret() -> str:
    return secrets.token_hex(24)


def with_secret(address: str, secret: str) -> str:
    """Returns the address to print. `address` has no query."""
    return f"{address}?{urlencode({_PARAMETER: secret})}"


class SecretRequired:
    """ASGI middleware that refuses every request and websocket that lacks the secret.

    A browser sends the cookie from pages on other ports too, so the app must still check `Origin`.
    """

    def __init__(self, app: ASGIApp, secret: str) -> None:
        if not secret:
            raise ValueError("The secret is empty.")
        self._app, self._secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        if self._is_among(request.query_params.getlist(_PARAMETER)):
            await self._admit_by_address(request, receive, send)
        elif self._is_among([request.cookies.get(_cookie_name(request), ""), *_credentials(request)]):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)  # Before the handshake, this is sent as a 403.
        else:
            await PlainTextResponse(_REFUSAL, 403, _NOT_CACHED)(scope, receive, send)

    def _is_among(self, offered: list[str]) -> bool:
        return any(secrets.compare_digest(text.encode(), self._secret.encode()) for text in offered)

    async def _admit_by_address(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        """Sets the cookie. A browser is redirected to hide the secret; a program is answered at once."""
        cookie = Response()
        # Under "strict", a browser that came by a link on another site would drop it on the redirect.
        cookie.set_cookie(_cookie_name(request), self._secret, httponly=True, samesite="lax")

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("set-cookie", cookie.headers["set-cookie"])
            await send(message)

        query = urlencode([item for item in request.query_params.multi_items() if item[0] != _PARAMETER])
        app = self._app
        if request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", ""):
            path = "/" + quote(request.scope["path"].lstrip("/"))  # Two slashes would name another host.
            app = RedirectResponse(f"{path}?{query}" if query else path, 303, _NOT_CACHED)
        await app({**request.scope, "query_string": query.encode()}, receive, send_with_cookie)


def _cookie_name(request: HTTPConnection) -> str:
    """All ports of a host share cookies. The port is the one that the browser sees, through a tunnel too."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"wdw-token-{port if port.isascii() and port.isdecimal() else 80}"


def _credentials(request: HTTPConnection) -> list[str]:
    """Returns what may be the secret in `Bearer SECRET`, Jupyter's `token SECRET`, or Basic."""
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return [value.strip()] if scheme.lower() in ("bearer", "token") else []
    try:
        decoded = b64decode(value).decode()
    except ValueError:
        return []
    # Prefect's client encodes its auth string as it is, with or without "user:" in front.
    return [decoded, decoded.partition(":")[2]]
