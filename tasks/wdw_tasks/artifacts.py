"""What a finished run shows in Prefect's UI."""

from prefect import get_client
from prefect.artifacts import create_image_artifact, create_table_artifact
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterType

from wdw_core.learning.changes import Change
from wdw_core.store.drawing import sample_sheet
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Summary
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import step


@step("report")
def report(cluster: Cluster, workspace: Workspace, summary: Summary, with_sheet: bool) -> None:
    sheet = cluster.submit(sample_sheet, workspace) if with_sheet else None
    counts = {name: getattr(summary, name) for name in ("photos", "documents", "people", "named", "names")}
    create_table_artifact([counts], "summary", f"Result {summary.result_id} in {workspace.root}")
    # Names stay out, since a server's history is beyond the reach of `wdw forget`.
    changes = [{"change": str(change), "rows": summary.changes.get(change, 0)} for change in Change]
    create_table_artifact(changes, "changes", "What this run changed; `wdw diff` lists it")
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
        # Prefect copies an artifact that has a key into its events, where deleting it does not reach.
        create_image_artifact(address, description=_sheet_description(workspace))


def delete_sheets(workspace: Workspace) -> None:
    """Deletes the workspace's contact sheets from the server in use. Those of format 1 have a key."""
    images = ArtifactFilter(type=ArtifactFilterType(any_=["image"]))
    with get_client(sync_client=True) as client:
        kept = 0
        while page := client.read_artifacts(artifact_filter=images, offset=kept):
            for image in page:
                if image.description == _sheet_description(workspace) or image.key == workspace.sheet_key:
                    client.delete_artifact(image.id)
                else:
                    kept += 1


def _sheet_description(workspace: Workspace) -> str:
    return f"A sample of the result ({workspace.sheet_key})"
