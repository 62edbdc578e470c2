"""From crawls to stored persons and pairs."""

from prefect import get_run_logger

from wdw_core.store.document_versions import drop_replaced
from wdw_core.store.documents import list_source, merge_documents
from wdw_core.store.stages import Identify, Look, Parse
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace
from wdw_tasks.cluster import Cluster
from wdw_tasks.fan_out import fan_out
from wdw_tasks.reporting import step


@step("read crawls")
def read_crawls(
    cluster: Cluster, workspace: Workspace, sources: list[str], columns: dict[str, str] | None = None
) -> None:
    cluster.gather([cluster.submit(list_source, workspace, source, columns) for source in sources])
    fan_out(cluster, Identify(workspace))
    cluster.run(merge_documents, workspace, sources)


@step("find faces and poses")
def look_at_photos(cluster: Cluster, workspace: Workspace) -> None:
    rulings = cluster.run(Rulings.read, workspace)
    get_run_logger().info("Looked at %d new photos", fan_out(cluster, Look(workspace, rulings.tombstones)))
    cluster.run(drop_replaced, workspace, list(rulings.by_photo))


@step("parse captions")
def parse_captions(cluster: Cluster, workspace: Workspace) -> None:
    get_run_logger().info("Parsed %d new captions", fan_out(cluster, Parse(workspace)))
