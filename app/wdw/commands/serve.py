"""`wdw serve`"""

import socket
from contextlib import suppress
from pathlib import Path

import click

from wdw.options import author_option, workspace_option
from wdw_core.errors import WdwError
from wdw_core.workspace.opening import open_workspace


@click.command()
@workspace_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@author_option
def serve(workspace: Path, port: int, author: str) -> None:
    """Browse, search and review in the browser, at a secret address on this machine."""
    import uvicorn

    from wdw.web.app import gallery
    from wdw_core.access import SecretRequired, new_secret, with_secret

    secret = new_secret()
    app = SecretRequired(gallery(open_workspace(workspace), author), secret)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise WdwError(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from error
    # Connections inherit this. Without it, each small response waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, suppress(KeyboardInterrupt):
        address = with_secret(f"http://127.0.0.1:{listener.getsockname()[1]}/", secret)
        click.echo(f"The gallery is at {address} and Ctrl-C stops it.")
        server.run([listener])
