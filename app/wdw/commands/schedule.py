"""`wdw schedule`"""

import os
from pathlib import Path

import click

from wdw.options import (
    cluster_options,
    column_option,
    faces_option,
    no_learn_option,
    ui_port_option,
    workspace_option,
)
from wdw_core.workspace.opening import open_or_create


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--harvest", "feeds", metavar="URL", multiple=True, help="Harvest this feed first. Repeatable.")
@click.option(
    "--crawl", type=click.Path(path_type=Path), default="wdw-crawl", show_default=True, help="Where to."
)
@click.option("--cron", default="0 2 * * *", show_default=True)
@click.option(
    "--timezone", default="UTC", show_default=True, help="Of the cron times, such as Europe/Zurich."
)
@workspace_option
@ui_port_option
@faces_option
@column_option
@no_learn_option
@cluster_options
def schedule(
    sources: tuple[str, ...],
    feeds: tuple[str, ...],
    crawl: Path,
    cron: str,
    timezone: str,
    workspace: Path,
    port: int,
    **settings: object,
) -> None:
    """Harvest and run on a cron schedule, until stopped. Needs no work pool."""
    from wdw_core.sources.crawls import locate
    from wdw_flows.deployments import deployments, serve
    from wdw_flows.server import server_with_ui

    if not sources and not feeds:
        raise click.UsageError("Give a SOURCE, or --harvest with a feed.")
    # A scheduled run starts in another folder.
    for variable in os.environ.keys() & {"WDW_MODELS", "WDW_CACHE"}:
        os.environ[variable] = os.environ[variable] and str(Path(os.environ[variable]).resolve())
    inputs = [feed if "://" in feed else locate(feed) for feed in feeds]
    parameters = settings | {"workspace": str(workspace.resolve()), "sources": [*map(locate, sources)]}
    served = deployments(parameters, inputs, str(crawl.resolve()), cron, timezone)
    with server_with_ui(open_or_create(workspace).prefect_home, port) as address:
        click.echo(f"Runs at '{cron}' ({timezone}). Watch or start them at {address}\nCtrl-C stops.")
        serve(served)
