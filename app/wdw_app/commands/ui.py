"""`wdw ui`"""

import threading
from pathlib import Path

import click

from wdw_app.options import ui_port_option, workspace_option


@click.command()
@workspace_option
@ui_port_option
def ui(workspace: Path, port: int) -> None:
    """Show the workspace's runs in Prefect's UI."""
    from wdw_core.store.workspace import Workspace
    from wdw_flows.server import server_with_ui

    with server_with_ui(Workspace.open(workspace).prefect_home, port) as address:
        click.echo(f"Prefect's UI is at {address}\nCtrl-C stops it.")
        threading.Event().wait()
