"""`wdw learn`"""

from pathlib import Path
from typing import Any

import click

from wdw.options import cluster_options, learning_options, workspace_option
from wdw.orchestration import orchestrated
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.opening import writing


@click.command()
@workspace_option
@learning_options
@cluster_options
def learn(workspace: Path, workers: int | None, scheduler: str | None, **learning: Any) -> None:
    """Learn again from the stored persons and pairs."""
    from wdw.summary import show_summary

    options = LearningOptions(**learning)
    with writing(workspace) as store, orchestrated(store, workers, scheduler):
        from wdw_flows import annotate

        summary = annotate.learn(str(store.root), options, workers, scheduler)
    show_summary(summary, workspace)
