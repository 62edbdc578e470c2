"""`wdw export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw.commands.options import PATH
from wdw.commands.printing import note
from wdw.commands.selecting import selecting
from wdw.wording import plural

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection


@click.command()
@selecting
@click.option("--format", required=True, type=click.Choice(["csv", "jsonl", "coco", "xmp"]))
@click.option(
    "--output", required=True, type=PATH, help="A new file; for xmp, a folder, which may be the photos' own."
)
def export(selection: "Selection", format: str, output: Path) -> None:
    """Write the annotations for other tools, with a dataset card.

    TEXT and the filters are those of `wdw search`. A name that fails them is not written.
    XMP holds only corrected names and those that are at least 0.9 sure, unless --min-confidence is given.
    """
    from wdw.api import exporting

    exported = exporting.export(selection, output, format)
    for text in exported.notes:
        note(text)
    click.echo(
        f"Exported {plural(exported.persons, 'matching person')} to {output}. Its card is {exported.card}."
    )
