"""The process of a local Prefect server. It serves the socket that it is given, and dies with its parent."""

import gc
import os
import socket
import sys
import threading


def _exit_with_parent() -> None:
    # The parent holds the other end of standard input, however it ends. SQLite survives the rest.
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.disable()  # Starting makes millions of objects and frees none.

    import uvicorn
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    app = TrustedHostMiddleware(create_app(final=True), allowed_hosts=["127.0.0.1", "localhost"])
    gc.freeze()
    gc.enable()
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on"))
    server.run([socket.socket(fileno=int(sys.argv[1]))])
