"""`wdw ui`"""

import threading
from pathlib import Path

import click

from wdw.options import ui_port_option, workspace_option
from wdw_core.workspace.opening import open_workspace


@click.command()
@workspace_option
@ui_port_option
def ui(workspace: Path, port: int) -> None:
    """Show the workspace's runs in Prefect's UI."""
    from wdw_flows.server import server_with_ui

    with server_with_ui(open_workspace(workspace).prefect_home, port) as address:
        click.echo(f"Prefect's UI is at {address}\nCtrl-C stops it.")
        threading.Event().wait()
