"""The deployments of prefect.yaml, served from one process."""

from pathlib import Path
from typing import Any, cast

import prefect
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_flows import annotate, nightly


def deployments(
    parameters: dict[str, Any], feeds: list[str], crawl: str, cron: str, timezone: str
) -> list[RunnerDeployment]:
    """`parameters` are those that both flows take."""
    try:
        schedule = Cron(cron, timezone=timezone)
        # Several workspaces may share one server.
        label = f"{Path(parameters['workspace']).name}-{key_of(parameters['workspace'])[:6]}"
        common: dict[str, Any] = {"entrypoint_type": EntrypointType.MODULE_PATH, "concurrency_limit": 1}
        every_night = parameters | {"feeds": feeds, "crawl": crawl}
        on_demand = parameters | {"sources": parameters["sources"] + [crawl] * bool(feeds)}
        return cast(
            list[RunnerDeployment],
            [
                nightly.nightly.to_deployment(
                    f"nightly-{label}", schedule=schedule, parameters=every_night, **common
                ),
                annotate.run.to_deployment(f"on-demand-{label}", parameters=on_demand, **common),
            ],
        )
    except ValueError as error:
        raise WdwError(f"The schedule '{cron}' in {timezone} cannot be used: {error}") from error


def serve(deployments: list[RunnerDeployment]) -> None:
    prefect.serve(*deployments, limit=1, print_starting_message=False)
