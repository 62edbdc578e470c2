"""Refuses cross-origin writes (CSRF), and sets the headers that keep a caption from acting as a script."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Under "no-referrer" the gallery's own forms would send no origin either.
    "Referrer-Policy": "same-origin",
    # A browser's disk cache would outlive `wdw forget`.
    "Cache-Control": "no-store",
}


class OwnOriginOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and scope["method"] not in ("GET", "HEAD"):
            headers = Headers(scope=scope)
            if headers.get("origin") != f"http://{headers.get('host')}":
                app = PlainTextResponse("Changes are taken only from the gallery's own pages.", 403)
        await app(scope, receive, send_guarded)
