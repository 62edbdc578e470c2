"""`wdw status`"""

from pathlib import Path

import click

from wdw.options import workspace_option
from wdw.terminal import printable
from wdw_core.workspace.opening import open_workspace

_EXAMPLES = 3


@click.command()
@workspace_option
def status(workspace: Path) -> None:
    """Show what the workspace holds, and what was skipped."""
    from wdw.summary import show_summary
    from wdw_core.workspace.tables import is_among

    result = open_workspace(workspace).result
    summary = result.summary
    show_summary(summary, workspace)
    for reason, count in summary.skipped.items():
        click.echo(f"\n{reason} ({count:,})")
        for row in result.skipped.dataset().head(_EXAMPLES, filter=is_among("reason", [reason])).to_pylist():
            click.echo(printable(f"  {row['file_name']}: {row['detail']}"))
