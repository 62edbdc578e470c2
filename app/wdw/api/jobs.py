"""The jobs that need a Prefect server and a Dask cluster.

They change the state of their process. So a command calls them directly, and `import wdw` in a child process.
"""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wdw.api.reports import Forgetting, Removed
from wdw_core.ingest.checks import checked_run
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import writing
from wdw_core.workspace.results import Summary
from wdw_core.workspace.rows import Row

if TYPE_CHECKING:
    from wdw_tasks.cluster import Cluster


def run(
    sources: Sequence[str],
    root: Path,
    faces: str | None,
    columns: Mapping[str, str],
    skip_no_mining: bool | None,
    learn: bool,
    workers: int | None,
    scheduler: str | None,
    actions: bool | None = None,
    **learning: Any,
) -> Summary:
    options = LearningOptions(**learning)
    with checked_run(sources, root, faces, learn, columns, actions=actions) as checked:
        print(f"Faces: {checked.faces}, {checked.why}", file=sys.stderr)

        def meanwhile(cluster: "Cluster") -> None:
            from wdw_tasks.warming import warm_up

            warm_up(cluster, checked, dict(columns))

        with orchestrated(checked.workspace, workers, scheduler, checked.actions, meanwhile):
            from wdw_flows import annotate

            job = (checked.sources, str(checked.workspace.root), faces, options, learn, dict(columns))
            return annotate.run(*job, skip_no_mining, workers, scheduler, actions)


def learn(root: Path, workers: int | None, scheduler: str | None, **learning: Any) -> Summary:
    options = LearningOptions(**learning)
    with writing(root) as workspace, orchestrated(workspace, workers, scheduler):
        from wdw_flows import annotate

        return annotate.learn(str(workspace.root), options, workers, scheduler)


def remove(
    root: Path,
    targets: Sequence[str],
    workers: int | None,
    scheduler: str | None,
    ask: Callable[[Removed], object] | None = None,
) -> Removed:
    """`ask` is shown what will go, and may raise to stop the job."""
    from wdw_core.ingest import removal

    with writing(root) as workspace:
        plan = removal.plan_removal(workspace, targets)
        removed = Removed(len(plan.document_ids), plan.photos)
        if ask:
            ask(removed)
        with _erasing_and_learning(workspace, workers, scheduler):
            removal.remove(workspace, plan)
    return removed


def forget(
    root: Path,
    name: str,
    workers: int | None,
    scheduler: str | None,
    theirs: Sequence[Row] | None = None,
    ask: Callable[[Forgetting], Sequence[Row] | None] | None = None,
) -> Forgetting:
    """`theirs` are the unsure faces to erase; with None, the probable ones go. `ask` may supply them."""
    from wdw.api.forgetting import answered, report_on
    from wdw_core.store.review.forget import find_to_forget, publish_without

    with writing(root) as workspace:
        # If an earlier job was cut short, nobody is left to find, and learning again finishes it.
        found = find_to_forget(workspace, name)
        if found and ask:
            theirs = ask(report_on(workspace, name, found))
        report = report_on(workspace, name, found, theirs)
        with _erasing_and_learning(workspace, workers, scheduler):
            if found:
                publish_without(workspace, answered(found, theirs))
    return report


@contextmanager
def orchestrated(
    workspace: Workspace,
    workers: int | None,
    scheduler: str | None,
    actions: bool = False,
    meanwhile: Callable[["Cluster"], None] | None = None,
) -> Iterator[None]:
    """Starts a Prefect server and a Dask cluster. The server takes longest, so it is started first.

    `meanwhile` is called with the cluster, before the server is waited for.
    """
    # The terminal has progress bars and plain errors; Prefect's UI has the logs.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    from wdw_flows.local_server import local_server
    from wdw_flows.profile import has_own_server

    with ExitStack() as stack:
        with _without_collecting():
            local = None if has_own_server() else stack.enter_context(local_server(workspace.prefect_home))
            from wdw_flows.cluster import dask_cluster

            cluster = stack.enter_context(dask_cluster(workers, scheduler, actions))
            from wdw_flows import annotate  # noqa: F401
            from wdw_flows.server import using_server
        if meanwhile:
            meanwhile(cluster)
        with using_server(local):
            yield


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pauses the garbage collector, because imports make millions of objects and free none."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _erasing_and_learning(workspace: Workspace, workers: int | None, scheduler: str | None) -> Iterator[None]:
    """Deletes the contact sheets before the block, and learns again with the last options after it."""
    from wdw_flows.history import erase_sheets

    options = workspace.result.summary.options if workspace.has_result else LearningOptions()
    erase_sheets(workspace.prefect_home)
    with orchestrated(workspace, workers, scheduler):
        from wdw_flows import annotate
        from wdw_tasks.artifacts import delete_sheets

        delete_sheets(workspace)
        yield
        annotate.learn(str(workspace.root), options, workers, scheduler)
