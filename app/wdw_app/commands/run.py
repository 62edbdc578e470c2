"""`wdw run`"""

from pathlib import Path
from typing import Any

import click

from wdw_app.options import cluster_options, learning_options, workspace_option
from wdw_app.orchestration import orchestrated
from wdw_core.model.options import LearningOptions
from wdw_core.vision.options import FACE_OPTIONS


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@workspace_option
@click.option(
    "--faces",
    type=click.Choice(FACE_OPTIONS),
    help="The face model.  [default: the workspace's; in a new one sface if at hand, else dlib]",
)
@learning_options
@cluster_options
def run(
    sources: tuple[str, ...],
    workspace: Path,
    faces: str | None,
    workers: int | None,
    scheduler: str | None,
    **learning: Any,
) -> None:
    """Add crawls to the workspace, and work out who is doing what.

    A SOURCE is a folder of photos, with captions embedded or in .txt files beside them, or a manifest
    with the columns file_name and caption.
    """
    from wdw_app.summary import show_summary
    from wdw_core.sources.crawls import check_usable, locate
    from wdw_core.store.choices import choose_faces
    from wdw_core.store.workspace import Workspace

    # Whatever can be refused is refused before a server starts.
    LearningOptions(**learning)
    located = [locate(source) for source in sources]
    for source in located:
        check_usable(source)
    with Workspace.writing(workspace, create=True) as store:
        faces, why = choose_faces(faces, store.settings.faces)
        click.echo(f"Faces: {faces}, {why}", err=True)
        with orchestrated(store, workers, scheduler):
            from wdw_flows import annotate

            summary = annotate.run(
                located, str(store.root), faces, workers=workers, scheduler=scheduler, **learning
            )
    show_summary(summary, workspace)
