"""The process of a local Prefect server. It serves the socket that it is given, and dies with its parent."""

import gc
import os
import signal
import socket
import sys
import threading
from base64 import b64encode
from secrets import compare_digest

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from wdw_core.access import SecretRequired

_USED_BY_A_RUN = ("/flows", "/flow_runs", "/task_runs", "/logs", "/artifacts", "/events", "/admin")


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


def _owner_only(app: ASGIApp, secret: str, password: str) -> ASGIApp:
    """Requires the secret, or the user's own Prefect auth string if they have one."""
    by_secret, by_password = SecretRequired(app, secret), SecretRequired(app, password or secret)
    authorization = b"Basic " + b64encode(password.encode())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        offered = dict(scope.get("headers", ())).get(b"authorization", b"")
        await (by_password if compare_digest(offered, authorization) else by_secret)(scope, receive, send)

    return guarded


if __name__ == "__main__":
    # systemd sends SIGTERM to every process of a service. The parent still needs the server while it stops.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()  # Starting makes millions of objects and frees none.

    import uvicorn
    from prefect.server.api import server as prefect_server
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: object) -> None:
            """Ignores the signals that uvicorn would stop for."""

    # FastAPI prepares each router when a request first tries it, so those that a run needs go first.
    routers = sorted(prefect_server.API_ROUTERS, key=lambda router: router.prefix not in _USED_BY_A_RUN)
    prefect_server.API_ROUTERS = tuple(routers)  # type: ignore[assignment]
    app: ASGIApp = prefect_server.create_app()
    app = _owner_only(app, os.environ["WDW_SERVER_SECRET"], os.environ["WDW_SERVER_PASSWORD"])
    app = TrustedHostMiddleware(_same_origin_only(app), allowed_hosts=["127.0.0.1", "localhost"])
    gc.freeze()
    gc.enable()
    server = Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    server.run([socket.socket(fileno=int(sys.argv[1]))])
