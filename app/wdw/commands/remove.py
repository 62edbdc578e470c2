"""`wdw remove`"""

import sys
from pathlib import Path

import click

from wdw.options import cluster_options, workspace_option
from wdw_core.workspace.opening import writing


@click.command()
@click.argument("targets", metavar="SOURCE_OR_FILE...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is asked.")
@workspace_option
@cluster_options
def remove(
    targets: tuple[str, ...], yes: bool, workspace: Path, workers: int | None, scheduler: str | None
) -> None:
    """Take the documents of a source, a folder or a file out of the workspace, with their descriptors.

    A file may be given by its path, its file name or its photo_id. The files themselves are not touched.
    """
    from wdw.relearning import erasing_and_learning
    from wdw.wording import plural
    from wdw_core.ingest import removal as removing

    with writing(workspace) as store:
        removal = removing.plan_removal(store, targets)
        what = f"{plural(len(removal.document_ids), 'document')} of {plural(removal.photos, 'photo')}"
        if not yes and sys.stdin.isatty():
            click.confirm(f"Remove {what}, and learn the model again?", abort=True)
        with erasing_and_learning(store, workers, scheduler):
            removing.remove(store, removal)
    click.echo(f"Removed {what}. A run on a source that still lists them adds them again.")
