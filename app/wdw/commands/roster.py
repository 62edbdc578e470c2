"""`wdw roster`"""

from pathlib import Path

import click

import wdw
from wdw.commands.options import EXISTING, workspace_option
from wdw.commands.printing import say
from wdw.wording import MOST_LISTED, plural


@click.command()
@click.argument("file", type=EXISTING, required=False)
@click.option("--clear", is_flag=True, help="Take the roster away.")
@workspace_option
def roster(file: Path | None, clear: bool, workspace: Path) -> None:
    """Give the workspace a table of people: their spellings, your ids, and columns of your own.

    FILE has the column name, and any of aliases (with | between them), id and others. It replaces the earlier
    roster. With no FILE, this says how the roster fits the result.
    """
    if file and clear:
        raise click.UsageError("Give FILE or --clear, not both.")
    report = wdw.roster(file, workspace) if file else wdw.open(workspace).roster(clear=clear)
    if not report.people:
        say("The workspace has no roster.")
        return
    say(
        f"The roster lists {plural(report.people, 'person', 'people')}; {report.pictured:,} of them pictured."
    )
    if report.columns:
        say(f"Its columns, for --where and `wdw count --by`: {', '.join(report.columns)}.")
    if unsure := report.unsure:
        more = f" and {len(unsure) - MOST_LISTED:,} more" * (len(unsure) > MOST_LISTED)
        say(
            f"It is not clear who is meant by {'; '.join(unsure[:MOST_LISTED])}{more}. To say so, give each "
            "row its name_id from `wdw count --by name,name-id`."
        )
