"""What `wdw forget` and `wdw remove` do around their own step."""

from collections.abc import Iterator
from contextlib import contextmanager

from wdw.orchestration import orchestrated
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.layout import Workspace
from wdw_flows.history import erase_sheets


@contextmanager
def erasing_and_learning(workspace: Workspace, workers: int | None, scheduler: str | None) -> Iterator[None]:
    """Deletes the contact sheets before the block, and learns again with the last options after it."""
    options = workspace.result.summary.options if workspace.has_result else LearningOptions()
    erase_sheets(workspace.prefect_home)
    with orchestrated(workspace, workers, scheduler):
        from wdw_flows import annotate
        from wdw_tasks.artifacts import delete_sheets

        delete_sheets(workspace)
        yield
        annotate.learn(str(workspace.root), options, workers, scheduler)
