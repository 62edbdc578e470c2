"""From stored persons and pairs to a published result."""

from prefect import get_run_logger

from wdw_core.model.em import Learning
from wdw_core.model.options import LearningOptions
from wdw_core.store import forgetting
from wdw_core.store.erasing import erase
from wdw_core.store.labelling import Labelling
from wdw_core.store.results import Summary
from wdw_core.store.workspace import Workspace
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import step


@step("load shards")
def start(cluster: Cluster, workspace: Workspace, options: LearningOptions | None) -> Labelling:
    cluster.run(erase, workspace)
    return Labelling(cluster, workspace, options)


@step("EM iteration", run_name="EM iteration {number}")
def iterate(learning: Learning, number: int) -> None:
    iteration = learning.iterate()
    get_run_logger().info("Objective %.1f; %d links changed", iteration.objective, iteration.changed)


@step("write result")
def write_result(cluster: Cluster, labelling: Labelling) -> Summary | None:
    """None if the result would name a forgotten person, whose new faces are then buried instead."""
    draft, record = labelling.write()
    return cluster.run(forgetting.publish_unless_forgotten, labelling.workspace, draft, record)
