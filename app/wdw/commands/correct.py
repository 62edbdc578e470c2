"""`wdw correct`"""

from pathlib import Path
from typing import Any

import click

from wdw.options import author_option, workspace_option
from wdw_core.workspace.opening import open_workspace


@click.command()
@click.argument("file_name", required=False)
@click.option("--person", type=click.IntRange(min=0), help="0 is the leftmost.")
@click.option("--name", help="Who this is.")
@click.option("--nobody", is_flag=True, help="This face is to have no name.")
@click.option("--confirm", is_flag=True, help="The present name is right.")
@click.option("--not-this-person", is_flag=True, help="The present name is wrong; the model may try another.")
@click.option("--verb", help="What they do; '' for nothing.")
@click.option(
    "--csv", "table", type=click.Path(exists=True, path_type=Path), help="Many corrections from a file."
)
@click.option("--undo", metavar="ID", help="Take back a correction, or with 'last' the last.")
@click.option("--history", is_flag=True, help="List the corrections.")
@author_option
@workspace_option
def correct(
    file_name: str | None,
    person: int | None,
    table: Path | None,
    undo: str | None,
    history: bool,
    author: str,
    workspace: Path,
    **said: Any,
) -> None:
    """Put your word over the model's. It shows at once, and binds the next learning."""
    from wdw.correction_lines import show_corrections
    from wdw_core.corrections import log as corrections
    from wdw_core.store.review import apply as correcting
    from wdw_core.store.review import requests

    if sum(map(bool, (file_name, table, undo, history))) != 1 or (file_name is None) != (person is None):
        raise click.UsageError("Give FILE_NAME with --person, or one of --csv, --undo and --history.")
    store = open_workspace(workspace)
    if history:
        show_corrections(corrections.history(store))
        return
    if undo:
        changes = requests.undoing(store, undo)
    elif table:
        changes = requests.changes_for(store, requests.read_requests(table))
    else:
        changes = requests.changes_for(store, [requests.Request(str(file_name), person or 0, **said)])
    show_corrections(correcting.correct(store, changes, author))
