"""Keeps the other users of a machine out of a web server on loopback.

The server prints an address that carries a random secret. A request is let in if it has that secret in its
query, in an Authorization header, or in the cookie that a script is given.

A browser never gets the secret as a cookie, because it would send it to every port of 127.0.0.1, and so to
other users' servers. It gets a page that logs in with HTTP Basic authentication. Browsers keep such a
password for one origin, which includes the port.
"""

import os
import secrets
import socket
from base64 import b64decode
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from wdw_core.errors import WdwError

_PARAMETER = "token"
_NOT_CACHED = {"Cache-Control": "no-store"}
_REFUSAL = (
    "Open the whole address that wdw printed when it started this server, with its ?token=... part. "
    "The address changes at each start.\n"
)
# A browser reuses a password for the folder in which it was asked for it, so this path is in the top one.
_LOGIN_PATH = "/wdw-login"
# Unlike `fetch`, XMLHttpRequest takes a password, which the browser then keeps. The request is synchronous
# so that this page is replaced before it has loaded, like a redirect.
_LOGIN_PAGE = f"""<!doctype html>
<title>Logging in</title>
<noscript>Logging in needs JavaScript. Or <a href="/">go on</a>, with the token as the password.</noscript>
<script>
const address = new URL(location), login = new XMLHttpRequest();
login.open("GET", "{_LOGIN_PATH}", false, "wdw", address.searchParams.get("{_PARAMETER}"));
login.send();
address.searchParams.delete("{_PARAMETER}");
location.replace(address);
</script>
"""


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

    A browser adds its password to a form that another site posts, so the app must still check `Origin`.
    """

    def __init__(self, app: ASGIApp, secret: str) -> None:
        if not secret:
            raise ValueError("The secret is empty.")
        self._app, self._secret = app, secret
        # It tells this start of the server from earlier ones, and is not secret.
        self._realm = f"wdw-{secrets.token_hex(4)}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        if self._is_among(request.query_params.getlist(_PARAMETER)):
            await self._admit_by_address(request, receive, send)
        elif _is_embedded_elsewhere(request):
            await PlainTextResponse(_REFUSAL, 403, _NOT_CACHED)(scope, receive, send)
        elif self._is_among([request.cookies.get(_cookie_name(request), ""), *_credentials(request)]):
            app = Response(status_code=204, headers=_NOT_CACHED) if _is_login(request) else self._app
            await app(scope, receive, send)
        else:
            await self._refusal(request)(scope, receive, send)

    def _is_among(self, offered: list[str]) -> bool:
        return any(secrets.compare_digest(text.encode(), self._secret.encode()) for text in offered)

    def _refusal(self, request: HTTPConnection) -> ASGIApp:
        if request.scope["type"] == "websocket":
            return WebSocketClose()  # Before the handshake, this is sent as a 403.
        # A browser that has logged in may wait for a 401 to send its password. Others would show a dialog.
        if _is_login(request) or request.cookies.get(_cookie_name(request)) == self._realm:
            challenge = {"WWW-Authenticate": f'Basic realm="{self._realm}"'}
            return PlainTextResponse(_REFUSAL, 401, _NOT_CACHED | challenge)
        return PlainTextResponse(_REFUSAL, 403, _NOT_CACHED)

    async def _admit_by_address(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        """A browser gets the login page, and the realm as its cookie. A script is answered at once."""
        is_browser, cookie = _is_browser(request), Response()
        cookie.set_cookie(_cookie_name(request), self._realm if is_browser else self._secret, httponly=True)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("set-cookie", cookie.headers["set-cookie"])
            await send(message)

        app = self._app
        wants_page = request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")
        if is_browser and wants_page:
            app = HTMLResponse(_LOGIN_PAGE, headers=_NOT_CACHED | {"Referrer-Policy": "same-origin"})
        query = urlencode([item for item in request.query_params.multi_items() if item[0] != _PARAMETER])
        await app({**request.scope, "query_string": query.encode()}, receive, send_with_cookie)


def _is_login(request: HTTPConnection) -> bool:
    return request.scope["type"] == "http" and request.scope["path"] == _LOGIN_PATH


def _is_browser(request: HTTPConnection) -> bool:
    """Older browsers lack the first sign, and users can change the second."""
    return "sec-fetch-dest" in request.headers or request.headers.get("user-agent", "").startswith("Mozilla/")


def _is_embedded_elsewhere(request: HTTPConnection) -> bool:
    """Tells a frame, image or script on a page of another origin, for which a browser adds its password."""
    is_foreign = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
    return is_foreign and request.headers.get("sec-fetch-dest") != "document"


def _cookie_name(request: HTTPConnection) -> str:
    """All ports of a host share cookies. The port is the one that the client sees, through a tunnel too."""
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
