"""The tasks that read crawls, and store their persons and pairs."""

from prefect import get_run_logger

from wdw_core.corrections.decisions import Decisions
from wdw_core.ingest.document_versions import drop_replaced
from wdw_core.ingest.documents import list_source, merge_documents
from wdw_core.ingest.known_names import name_unread_captions
from wdw_core.ingest.stages import Identify, Look, Parse, See
from wdw_core.ingest.texts import Describe
from wdw_core.workspace.layout import Workspace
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
    decisions = cluster.run(Decisions.read, workspace)
    looked = fan_out(cluster, stage := Look(workspace, decisions.tombstones.without_forgotten))
    cluster.run(stage.mark_done)
    get_run_logger().info("Looked at %d new photos", looked)
    cluster.run(drop_replaced, workspace, list(decisions.by_photo))


@step("see actions")
def see_actions(cluster: Cluster, workspace: Workspace) -> None:
    tombstones = cluster.run(Decisions.read, workspace).tombstones
    seen = fan_out(cluster, stage := See(workspace, tombstones.without_forgotten))
    cluster.run(stage.mark_done)
    get_run_logger().info("Computed the vectors of %d photos", seen)


@step("parse captions")
def parse_captions(cluster: Cluster, workspace: Workspace) -> None:
    get_run_logger().info("Parsed %d new captions", fan_out(cluster, stage := Parse(workspace)))
    cluster.run(name_unread_captions, workspace)
    cluster.run(stage.mark_done)


@step("embed phrases")
def embed_phrases(cluster: Cluster, workspace: Workspace) -> None:
    get_run_logger().info("Embedded %d new texts", fan_out(cluster, stage := Describe(workspace)))
    cluster.run(stage.progress.mark_done)
