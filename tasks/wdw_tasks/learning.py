"""From stored persons and pairs to a published result."""

from dataclasses import asdict

from prefect import get_run_logger

from wdw_core.model.em import Learning
from wdw_core.model.options import LearningOptions
from wdw_core.store import results
from wdw_core.store.annotations import write_shard
from wdw_core.store.parts import Span
from wdw_core.store.shards import find_copies, load_shard, plan_shards
from wdw_core.store.workspace import Workspace
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import step


@step("plan shards")
def plan(cluster: Cluster, workspace: Workspace) -> list[Span]:
    cluster.run(find_copies, workspace)
    return plan_shards(workspace)


@step("start EM")
def start_learning(
    cluster: Cluster, workspace: Workspace, spans: list[Span], options: LearningOptions
) -> Learning:
    # Shards are loaded by tasks, so that a dead worker's can be loaded again.
    return Learning(cluster, options.build(), [cluster.submit(load_shard, workspace, span) for span in spans])


@step("EM iteration", run_name="EM iteration {number}")
def iterate(learning: Learning, number: int) -> None:
    iteration = learning.iterate()
    get_run_logger().info("Objective %.1f; %d links changed", iteration.objective, iteration.changed)


@step("write result")
def write_result(
    cluster: Cluster, workspace: Workspace, spans: list[Span], learning: Learning, options: LearningOptions
) -> results.Summary:
    result = results.new_result(workspace)
    shards = zip(spans, learning.shards, learning.beliefs, strict=True)
    cluster.gather([cluster.submit(write_shard, workspace, result, *shard) for shard in shards])
    history = [asdict(iteration) for iteration in learning.history]
    record = asdict(options) | {"converged": learning.has_converged, "iterations": history}
    return cluster.run(results.finish, workspace, result, record)
