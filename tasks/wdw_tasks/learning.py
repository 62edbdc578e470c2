"""Runs the learning loop with a Prefect task for each of its steps."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from prefect import get_run_logger

from wdw_core.learning.loop import learn
from wdw_core.model.em import Iteration
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Summary
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import bar, step


def learn_in_tasks(cluster: Cluster, workspace: Workspace, options: LearningOptions | None) -> Summary:
    with bar("Learning", None, unit=" iterations") if options else nullcontext() as shown:

        def as_task(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
            @step(name.rstrip("0123456789 "), run_name=name)
            def run() -> Any:
                if isinstance(done := function(*arguments), Iteration):
                    get_run_logger().info("Objective %.1f; %d links changed", done.objective, done.changed)
                    if shown is not None:
                        shown.update()
                return done

            return run()

        return learn(workspace, options, cluster, as_task)
