"""`wdw status`"""

from pathlib import Path

import click

from wdw_app.options import workspace_option
from wdw_app.terminal import printable

_EXAMPLES = 3


@click.command()
@workspace_option
def status(workspace: Path) -> None:
    """Show what the workspace holds, and what was skipped."""
    from wdw_app.summary import show_summary
    from wdw_core.store.results import current_result, first_skipped, read_summary
    from wdw_core.store.workspace import Workspace

    result = current_result(Workspace.open(workspace))
    summary = read_summary(result)
    show_summary(summary, workspace)
    for reason, count in summary.skipped.items():
        click.echo(f"\n{reason} ({count:,})")
        for row in first_skipped(result, reason, _EXAMPLES):
            click.echo(printable(f"  {row['file_name']}: {row['detail']}"))
