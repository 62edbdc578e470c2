"""What a finished run shows in Prefect's UI."""

from prefect import get_client
from prefect.artifacts import create_image_artifact, create_table_artifact
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterKey

from wdw_core.store.drawing import sample_sheet
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Summary
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import step


@step("report")
def report(cluster: Cluster, workspace: Workspace, summary: Summary, with_sheet: bool) -> None:
    sheet = cluster.submit(sample_sheet, workspace) if with_sheet else None
    counts = {name: getattr(summary, name) for name in ("photos", "documents", "people", "named", "names")}
    create_table_artifact([counts], "summary", f"The result in {workspace.root}")
    if iterations := summary.learning["iterations"]:
        rows = [
            {"iteration": number, "objective": round(step["objective"], 1), "links changed": step["changed"]}
            for number, step in enumerate(iterations, 1)
        ]
        create_table_artifact(rows, "objective", "The objective by iteration; lower is better")
    if summary.skipped:
        rows = [{"reason": reason, "rows": count} for reason, count in summary.skipped.items()]
        create_table_artifact(rows, "skipped", "What was not used; skipped.parquet names each file")
    if sheet is not None and (address := cluster.gather([sheet])[0]):
        delete_sheets(workspace)
        create_image_artifact(address, workspace.sheet_key, "A sample of the result")


def delete_sheets(workspace: Workspace) -> None:
    ours = ArtifactFilter(key=ArtifactFilterKey(any_=[workspace.sheet_key]))
    with get_client(sync_client=True) as client:
        while sheets := client.read_artifacts(artifact_filter=ours):
            for sheet in sheets:
                client.delete_artifact(sheet.id)
