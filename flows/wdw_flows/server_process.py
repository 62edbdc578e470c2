"""The process of a local Prefect server. It serves the socket that it is handed, and dies with its parent."""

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

    server = uvicorn.Server(uvicorn.Config(create_app(final=True), log_level="error", lifespan="on"))
    gc.freeze()
    gc.enable()
    server.run([socket.socket(fileno=int(sys.argv[1]))])
