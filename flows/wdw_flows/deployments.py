"""The deployments of prefect.yaml, served from one process."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, cast
from uuid import UUID

import prefect
from filelock import FileLock, Timeout
from prefect.client.schemas.filters import FlowRunFilterDeploymentId
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_flows import annotate, nightly
from wdw_flows.server import close_killed_runs
from wdw_flows.turns import RUNNER_PID


def deployments(
    parameters: dict[str, Any], feeds: list[str], crawl: str, cron: str, timezone: str
) -> list[RunnerDeployment]:
    """`parameters` are those that both flows take."""
    try:
        schedule = Cron(cron, timezone=timezone)
        # Several workspaces may share one server.
        label = f"{Path(parameters['workspace']).name}-{key_of(parameters['workspace'])[:6]}"
        # Prefect pauses them when `serve` stops. They have no concurrency limit: see turns.py.
        common: dict[str, Any] = {"entrypoint_type": EntrypointType.MODULE_PATH, "paused": False}
        every_night = parameters | {"feeds": feeds, "crawl": crawl}
        on_demand = parameters | {"sources": parameters["sources"] + [crawl] * bool(feeds)}
        to_scheduled, to_manual = nightly.nightly.to_deployment, annotate.run.to_deployment
        scheduled = to_scheduled(f"nightly-{label}", schedule=schedule, parameters=every_night, **common)
        manual = to_manual(f"on-demand-{label}", parameters=on_demand, **common)
        return cast(list[RunnerDeployment], [scheduled, manual])
    except ValueError as error:
        raise WdwError(f"The schedule '{cron}' in {timezone} cannot be used: {error}") from error


def only_schedule(workspace: Path) -> AbstractContextManager[object]:
    """Refuses a second schedule. It would overwrite the first's deployments, and pause them when it stops."""
    try:
        return FileLock(workspace / ".schedule").acquire(timeout=0)
    except Timeout:
        raise WdwError(f"{workspace} already has a schedule. Stop the other `wdw schedule` first.") from None


def serve(deployments: list[RunnerDeployment]) -> None:
    """Starts the deployments' runs, one at a time, until Ctrl-C or SIGTERM. Call it in `only_schedule`."""
    ids = [cast(UUID, deployment.apply()) for deployment in deployments]
    close_killed_runs(FlowRunFilterDeploymentId(any_=ids))
    os.environ[RUNNER_PID] = str(os.getpid())
    prefect.serve(*deployments, limit=1, print_starting_message=False)
