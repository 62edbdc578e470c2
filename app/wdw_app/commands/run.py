"""`wdw run`"""

from pathlib import Path
from typing import Any

import click

from wdw_app.options import (
    cluster_options,
    column_option,
    faces_option,
    learning_options,
    no_learn_option,
    workspace_option,
)
from wdw_app.orchestration import orchestrated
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
    from wdw_app.summary import show_summary
    from wdw_core.sources.crawls import check_usable, locate
    from wdw_core.store.choices import choose_faces
    from wdw_core.store.results import current_result
    from wdw_core.store.workspace import Workspace

    # Whatever can be refused is refused before a server starts.
    options, located = LearningOptions(**learning), [locate(source) for source in sources]
    for source in located:
        check_usable(source, columns)
    if not learn:
        current_result(Workspace.open(workspace))
    with Workspace.writing(workspace, create=True) as store:
        faces, why = choose_faces(faces, store.settings.faces)
        click.echo(f"Faces: {faces}, {why}", err=True)
        with orchestrated(store, workers, scheduler):
            from wdw_flows import annotate

            job = (located, str(store.root), faces, options, learn, columns, skip_no_mining)
            summary = annotate.run(*job, workers, scheduler)
    show_summary(summary, workspace)
