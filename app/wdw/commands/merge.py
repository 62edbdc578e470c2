"""`wdw merge`"""

from pathlib import Path

import click

from wdw.options import author_option, workspace_option
from wdw_core.workspace.opening import open_workspace


@click.command()
@click.argument("name")
@click.argument("into")
@author_option
@workspace_option
def merge(name: str, into: str, author: str, workspace: Path) -> None:
    """Make NAME one person with INTO, or give it that spelling."""
    from wdw.correction_lines import show_corrections
    from wdw_core.corrections.log import Action, Correction
    from wdw_core.store.review.apply import correct

    show_corrections(
        correct(open_workspace(workspace), [Correction(Action.MERGE, name=name, into=into)], author)
    )
