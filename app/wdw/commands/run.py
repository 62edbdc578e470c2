"""`wdw run`"""

from pathlib import Path
from typing import Any

import click

from wdw.options import (
    cluster_options,
    column_option,
    faces_option,
    learning_options,
    no_learn_option,
    workspace_option,
)
from wdw.orchestration import orchestrated
from wdw_core.model.options import LearningOptions


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@workspace_option
@faces_option
@column_option
@click.option(
    "--skip-no-mining/--keep-no-mining",
    default=None,
    help="Leave out photos whose metadata forbids data mining. The workspace remembers.  [default: keep]",
)
@no_learn_option
@learning_options
@cluster_options
def run(
    sources: tuple[str, ...],
    workspace: Path,
    faces: str | None,
    columns: dict[str, str],
    skip_no_mining: bool | None,
    learn: bool,
    workers: int | None,
    scheduler: str | None,
    **learning: Any,
) -> None:
    """Add crawls to the workspace, and work out who is doing what.

    A SOURCE is a folder or archive of captioned photos, a manifest with the columns file_name and caption,
    or a data set such as img2dataset's, Hugging Face's or COCO.
    """
    from wdw.summary import show_summary
    from wdw_core.ingest.checks import checked_run

    options = LearningOptions(**learning)
    with checked_run(sources, workspace, faces, learn, columns) as run:
        click.echo(f"Faces: {run.faces}, {run.why}", err=True)
        with orchestrated(run.workspace, workers, scheduler):
            from wdw_flows import annotate

            job = (run.sources, str(run.workspace.root), faces, options, learn, columns, skip_no_mining)
            summary = annotate.run(*job, workers, scheduler)
    show_summary(summary, workspace)
