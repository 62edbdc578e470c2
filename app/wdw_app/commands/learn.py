"""`wdw learn`"""

from pathlib import Path
from typing import Any

import click

from wdw_app.options import cluster_options, learning_options, workspace_option
from wdw_app.orchestration import orchestrated
from wdw_core.model.options import LearningOptions


@click.command()
@workspace_option
@learning_options
@cluster_options
def learn(workspace: Path, workers: int | None, scheduler: str | None, **learning: Any) -> None:
    """Learn again from the stored persons and pairs."""
    from wdw_app.summary import show_summary
    from wdw_core.store.workspace import Workspace

    options = LearningOptions(**learning)
    with Workspace.writing(workspace) as store, orchestrated(store, workers, scheduler):
        from wdw_flows import annotate

        summary = annotate.learn(str(store.root), options, workers, scheduler)
    show_summary(summary, workspace)
