"""`wdw serve`, `wdw schedule` and `wdw ui`, which run a server until they are stopped."""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path

import click

import wdw
from wdw.commands import options

_ui_port_option = click.option(
    "--port", type=options.PORT, default=4200, show_default=True, help="The port of Prefect's UI."
)


@click.command()
@options.workspace_option
@click.option("--port", type=options.PORT, default=8000, show_default=True, help="0 takes a free one.")
@options.author_option
def serve(workspace: Path, port: int, author: str) -> None:
    """Browse, search and review in the browser, at a secret address on this machine."""
    import uvicorn

    from wdw.web.app import gallery
    from wdw_core.access import SecretRequired, listen_on_loopback, new_secret, with_secret

    secret = new_secret()
    app = SecretRequired(gallery(wdw.open(workspace).storage, author), secret)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    listener = listen_on_loopback(port)
    # Connections inherit this. Without it, each small response waits for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, suppress(KeyboardInterrupt):
        address = with_secret(f"http://127.0.0.1:{listener.getsockname()[1]}/", secret)
        click.echo(f"The gallery is at {address} and Ctrl-C stops it.")
        server.run([listener])


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--harvest", "feeds", metavar="URL", multiple=True, help="Harvest this feed first. Repeatable.")
@click.option("--crawl", type=options.PATH, default="wdw-crawl", show_default=True, help="Where to.")
@click.option("--cron", default="0 2 * * *", show_default=True)
@click.option(
    "--timezone", default="UTC", show_default=True, help="Of the cron times, such as Europe/Zurich."
)
@options.workspace_option
@_ui_port_option
@options.faces_option
@options.actions_option
@options.column_option
@options.no_learn_option
@options.recognition_option
@options.cluster_options
def schedule(
    sources: tuple[str, ...],
    feeds: tuple[str, ...],
    crawl: Path,
    cron: str,
    timezone: str,
    workspace: Path,
    port: int,
    recognition: bool,
    **settings: object,
) -> None:
    """Harvest and run on a cron schedule, until stopped. Needs no work pool."""
    from wdw_core.sources.crawls import locate
    from wdw_core.workspace.opening import open_or_create
    from wdw_flows import deployments
    from wdw_flows.server import server_with_ui

    if not sources and not feeds:
        raise click.UsageError("Give a SOURCE, or --harvest with a feed.")
    # A scheduled run starts in another folder.
    for variable in os.environ.keys() & {"WDW_MODELS", "WDW_CACHE"}:
        os.environ[variable] = os.environ[variable] and str(Path(os.environ[variable]).resolve())
    inputs = [feed if "://" in feed else locate(feed) for feed in feeds]
    parameters = settings | {"workspace": str(workspace.resolve()), "sources": [*map(locate, sources)]}
    parameters["options"] = {"recognition": recognition}
    served = deployments.deployments(parameters, inputs, str(crawl.resolve()), cron, timezone)
    storage = open_or_create(workspace)
    with deployments.only_schedule(storage.root), server_with_ui(storage.prefect_home, port) as address:
        click.echo(f"Runs at '{cron}' ({timezone}). Watch or start them at {address}\nCtrl-C stops.")
        deployments.serve(served)


@click.command()
@options.workspace_option
@_ui_port_option
def ui(workspace: Path, port: int) -> None:
    """Show the workspace's runs in Prefect's UI."""
    from wdw_flows.server import server_with_ui

    with server_with_ui(wdw.open(workspace).storage.prefect_home, port) as address:
        click.echo(f"Prefect's UI is at {address}\nCtrl-C stops it.")
        threading.Event().wait()
