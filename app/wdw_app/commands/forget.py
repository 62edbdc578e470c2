"""`wdw forget`"""

from pathlib import Path

import click

from wdw_app.options import cluster_options, workspace_option
from wdw_app.orchestration import orchestrated

_WHAT_REMAINS = """What remains:
  - their spellings and the boxes of their faces, in tombstones.parquet, so that no run stores them again;
  - the captions, which still hold the name, and the source photos, which are never touched;
  - whatever was exported, recognised or backed up elsewhere."""


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@workspace_option
@cluster_options
def forget(name: str, yes: bool, workspace: Path, workers: int | None, scheduler: str | None) -> None:
    """Erase a person's descriptors, centres, links and pictures, for good."""
    from wdw_app.terminal import printable
    from wdw_core.store import forgetting
    from wdw_core.store.results import current_result, read_summary
    from wdw_core.store.traces import find_traces
    from wdw_core.store.workspace import Workspace

    with Workspace.writing(workspace) as store:
        traces = find_traces(store, name)
        click.echo(
            printable(f"{name} goes by {'; '.join(traces.spellings)}.")
            + f"\nFaces: {len(traces.named_faces):,} with that name, {len(traces.other_faces):,} more"
            " that are plainly theirs.\nThe model will be learned again without them."
        )
        if not yes:
            click.confirm("This cannot be undone. Forget them?", abort=True)
        forgetting.erase_pictures(store)
        with orchestrated(store, workers, scheduler):
            from wdw_flows import annotate
            from wdw_tasks.artifacts import delete_sheets

            delete_sheets(store)
            forgetting.bury(store, traces)
            annotate.learn(str(store.root), read_summary(current_result(store)).options, workers, scheduler)
    click.echo(f"Forgotten. {_WHAT_REMAINS}")
