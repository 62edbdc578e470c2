"""From crawls to stored persons and pairs."""

from wdw_core.store.documents import list_source, merge_documents
from wdw_core.store.stages import Identify, Look, Parse
from wdw_core.store.workspace import Workspace
from wdw_tasks.cluster import Cluster
from wdw_tasks.fan_out import fan_out
from wdw_tasks.reporting import step


@step("read crawls")
def read_crawls(cluster: Cluster, workspace: Workspace, sources: list[str]) -> None:
    cluster.gather([cluster.submit(list_source, workspace, source) for source in sources])
    fan_out(cluster, Identify(workspace))
    cluster.run(merge_documents, workspace, sources)


@step("find faces and poses")
def look_at_photos(cluster: Cluster, workspace: Workspace) -> int:
    return fan_out(cluster, Look(workspace))


@step("parse captions")
def parse_captions(cluster: Cluster, workspace: Workspace) -> int:
    return fan_out(cluster, Parse(workspace))
