"""The process of a local Prefect server. It serves the socket that it is given, and dies with its parent."""

import gc
import os
import socket
import sys
import threading

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send


def _exit_with_parent() -> None:
    # The parent holds the other end of standard input, however it ends. SQLite survives the rest.
    sys.stdin.read()
    os._exit(0)


def _same_origin_only(app: ASGIApp) -> ASGIApp:
    """CORS only hides the answer. A web page could still post a deployment, and have it run."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope.get("headers", ()))
        is_own = b"origin" not in headers or headers[b"origin"] == b"http://" + headers[b"host"]
        await (app if is_own else Response(status_code=403))(scope, receive, send)

    return guarded


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()  # Starting makes millions of objects and frees none.

    import uvicorn
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    app = TrustedHostMiddleware(_same_origin_only(create_app()), allowed_hosts=["127.0.0.1", "localhost"])
    gc.freeze()
    gc.enable()
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    server.run([socket.socket(fileno=int(sys.argv[1]))])
