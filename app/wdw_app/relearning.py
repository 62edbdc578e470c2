"""What `wdw forget` and `wdw remove` do around their own step."""

from collections.abc import Iterator
from contextlib import contextmanager

from wdw_app.orchestration import orchestrated
from wdw_core.model.options import LearningOptions
from wdw_core.store.results import current_result, has_result, read_summary
from wdw_core.store.workspace import Workspace
from wdw_flows.history import erase_sheets


@contextmanager
def erasing_and_learning(workspace: Workspace, workers: int | None, scheduler: str | None) -> Iterator[None]:
    """Deletes the contact sheets before the block, and learns again with the last options after it."""
    options = read_summary(current_result(workspace)).options if has_result(workspace) else LearningOptions()
    erase_sheets(workspace.prefect_home)
    with orchestrated(workspace, workers, scheduler):
        from wdw_flows import annotate
        from wdw_tasks.artifacts import delete_sheets

        delete_sheets(workspace)
        yield
        annotate.learn(str(workspace.root), options, workers, scheduler)
