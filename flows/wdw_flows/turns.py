"""How the runs of deployments take turns at a workspace.

They use file locks, which end with their process. A slot of a Prefect concurrency limit stays taken when
the run and its server are killed.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime

from filelock import FileLock, Timeout
from prefect import get_client, get_run_logger
from prefect.client.schemas import FlowRun
from prefect.client.schemas.filters import FlowRunFilter
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound

from wdw_core.errors import WorkspaceBusyError
from wdw_core.keys import key_of
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import open_or_create, writing

RUNNER_PID = "WDW_RUNNER_PID"
"""The environment variable in which `wdw schedule` gives its process id to the runs that it starts."""


class AlreadyWaitingError(Exception):
    """Another run of the same schedule is waiting for the workspace, and will do the same work."""


@contextmanager
def turn_at(workspace: str, merge_scheduled: bool = False) -> Iterator[Workspace]:
    """Holds the workspace, which is made if need be. If it is in use, only a deployment's run waits.

    With `merge_scheduled`, one run of a schedule does the work of all that are due. It raises
    `AlreadyWaitingError` in the others that have started, and deletes those that have not.
    """
    context = FlowRunContext.get()
    run = context.flow_run if context else None
    with ExitStack() as held:
        if not run or not run.deployment_id:
            yield held.enter_context(writing(workspace, create=True))
            return
        _exit_with_runner()
        merges = merge_scheduled and run.auto_scheduled
        with _place_in_line(workspace, run) if merges else nullcontext():
            if not (store := _hold_if_free(held, workspace)):
                get_run_logger().info("Waiting for another run to finish with %s", workspace)
            while not store:
                time.sleep(1)
                store = _hold_if_free(held, workspace)
        if merges:
            _delete_late_runs(run)
        yield store


def _hold_if_free(held: ExitStack, workspace: str) -> Workspace | None:
    try:
        return held.enter_context(writing(workspace, create=True))
    except WorkspaceBusyError:
        return None


def _place_in_line(workspace: str, run: FlowRun) -> AbstractContextManager[object]:
    """Takes the lock that lets one run of a schedule wait at a time."""
    job = key_of(str(run.deployment_id), run.parameters)[:8]
    try:
        return FileLock(open_or_create(workspace).root / f".waiting-{job}").acquire(timeout=0)
    except Timeout:
        raise AlreadyWaitingError("Another run is waiting to do the same work.") from None


def _delete_late_runs(run: FlowRun) -> None:
    """Deletes the runs that the schedule has piled up, because `run` is about to do their work."""
    waiting = {"deployment_id": {"any_": [run.deployment_id]}, "state": {"type": {"any_": ["SCHEDULED"]}}}
    due = FlowRunFilter.model_validate(waiting | {"expected_start_time": {"before_": datetime.now(UTC)}})
    with get_client(sync_client=True) as client:
        runs: list[FlowRun] = []
        while page := client.read_flow_runs(flow_run_filter=due, offset=len(runs)):
            runs += page
        late = [other for other in runs if other.auto_scheduled and other.parameters == run.parameters]
        for other in late:
            with suppress(ObjectNotFound):
                client.delete_flow_run(other.id)
    if late:
        get_run_logger().info("This run takes the place of %d late runs", len(late))


def _exit_with_runner() -> None:
    """Ends this process if `wdw schedule` is killed. The run would hold the workspace with no server."""

    def watch(runner: int) -> None:
        while os.getppid() == runner:
            time.sleep(1)
        os._exit(1)

    if runner := os.environ.pop(RUNNER_PID, None):
        threading.Thread(target=watch, args=[int(runner)], daemon=True).start()
