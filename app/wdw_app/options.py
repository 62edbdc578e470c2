"""Options that several commands share."""

from pathlib import Path

import click

workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default="wdw-workspace",
    show_default=True,
    help="The folder that holds the tables and the model.",
)
