"""`wdw merge`"""

from pathlib import Path

import click

from wdw_app.options import author_option, workspace_option


@click.command()
@click.argument("name")
@click.argument("into")
@author_option
@workspace_option
def merge(name: str, into: str, author: str, workspace: Path) -> None:
    """Make NAME one person with INTO, or give it that spelling."""
    from wdw_app.correction_lines import show_corrections
    from wdw_core.store.correcting import correct
    from wdw_core.store.corrections import Action, Change
    from wdw_core.store.workspace import Workspace

    show_corrections(correct(Workspace.open(workspace), [Change(Action.MERGE, name=name, into=into)], author))
