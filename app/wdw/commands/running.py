"""`wdw run`, `wdw learn` and `wdw status`"""

from pathlib import Path
from typing import Any

import click

import wdw
from wdw.commands import options
from wdw.commands.printing import say, show_summary

_EXAMPLES = 3


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options.workspace_option
@options.faces_option
@options.actions_option
@options.column_option
@click.option(
    "--skip-no-mining/--keep-no-mining",
    default=None,
    help="Leave out photos whose metadata forbids data mining. The workspace remembers.  [default: keep]",
)
@options.no_learn_option
@options.learning_options
@options.cluster_options
def run(sources: tuple[str, ...], workspace: Path, **settings: Any) -> None:
    """Add crawls to the workspace, and work out who is doing what.

    A SOURCE is a folder or archive of captioned photos, a manifest with the columns file_name and caption,
    or a data set such as img2dataset's, Hugging Face's or COCO.
    """
    from wdw.api import jobs

    show_summary(jobs.run(sources, workspace, **settings), workspace)


@click.command()
@options.workspace_option
@options.learning_options
@options.cluster_options
def learn(workspace: Path, **settings: Any) -> None:
    """Learn again from the stored persons and pairs."""
    from wdw.api import jobs

    show_summary(jobs.learn(workspace, **settings), workspace)


@click.command()
@options.workspace_option
def status(workspace: Path) -> None:
    """Show what the workspace holds, and what was skipped."""
    opened = wdw.open(workspace)
    show_summary(summary := opened.summary(), workspace)
    for reason, count in summary.skipped.items():
        click.echo(f"\n{reason} ({count:,})")
        examples = opened.sql(f"FROM skipped WHERE reason = $reason LIMIT {_EXAMPLES}", reason=reason)
        for row in examples.to_pylist():
            say(f"  {row['file_name']}: {row['detail']}")
