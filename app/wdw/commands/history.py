"""`wdw snapshot` and `wdw diff`."""

import sys
from pathlib import Path

import click

import wdw
from wdw.commands.options import POSITIVE, workspace_option
from wdw.commands.printing import note, say, show_csv, show_table
from wdw.wording import CHANGES, changes_line, plural
from wdw_core.text.safe import write_jsonl

_ROWS_SHOWN = 20
_COLUMNS = {
    "new_photo": ["file_name"],
    "removed_photo": ["file_name"],
    "new_person": ["name", "faces"],
    "gone_person": ["former_name", "faces"],
    "respelt_person": ["former_name", "name", "faces"],
    "changed_name": ["file_name", "person", "former_name", "name"],
}


@click.command()
@click.argument("name", required=False)
@click.option("--delete", is_flag=True, help="Delete the snapshot NAME.")
@workspace_option
def snapshot(name: str | None, delete: bool, workspace: Path) -> None:
    """Keep the current result under NAME, or list those that are kept.

    With --snapshot NAME, search, count and export then answer from it, whatever changes later.
    """
    opened = wdw.open(workspace)
    if name is None:
        if delete:
            raise click.UsageError("Give the NAME of the snapshot to delete.")
        show_table(kept := opened.snapshots().to_pylist())
        note(f"{plural(len(kept), 'snapshot')}.")
    elif delete:
        opened.delete_snapshot(name)
        say(f"Deleted {name}.")
    else:
        say(f"Kept result {opened.snapshot(name).summary().result_id} as {name}.")


@click.command()
@click.argument("a", required=False)
@click.argument("b", required=False)
@click.option("--limit", type=POSITIVE, default=_ROWS_SHOWN, show_default=True, help="Rows of each table.")
@click.option("--csv", "as_csv", is_flag=True, help="Print all changes as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print all changes, one a line.")
@workspace_option
def diff(a: str | None, b: str | None, limit: int, as_csv: bool, as_json: bool, workspace: Path) -> None:
    """List the new photos, the new people and the changed names.

    By default these are the last run's. Otherwise they are from snapshot A to snapshot B, or to the current
    result.
    """
    from wdw_core.learning.changes import tally

    opened = wdw.open(workspace)
    changes = opened.changes(a, b)
    for notice in filter(None, (opened.at(name).notice for name in (a, b) if name)):
        note(notice)
    if as_csv:
        show_csv(changes)
    elif as_json:
        write_jsonl(sys.stdout, (row for batch in changes.to_batches(10_000) for row in batch.to_pylist()))
    else:
        counts, start = tally(changes), 0
        span = f"From {a} to {b or 'the current result'}" if a else "The last run"
        say(f"{span}: {changes_line(counts)}.")
        for change, count in counts.items():
            more = f"; these are the first {limit:,}, and --limit shows more" * (count > limit)
            click.secho(f"\n{plural(count, *CHANGES[change])}{more}", bold=True)
            show_table(changes.slice(start, min(count, limit)).select(_COLUMNS[change]).to_pylist())
            start += count
