"""`wdw export`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw.filters import NoRepeats, selecting

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection


@click.command(cls=NoRepeats)
@selecting
@click.option("--format", required=True, type=click.Choice(["csv", "jsonl", "coco", "xmp"]))
@click.option(
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A new file; for xmp, a folder, which may be the photos' own.",
)
def export(selection: "Selection", format: str, output: Path) -> None:
    """Write the annotations for other tools, with a dataset card.

    TEXT and the filters are those of `wdw search`. A name that fails them is not written.
    XMP holds only corrected names and those that are at least 0.9 sure, unless --min-confidence is given.
    """
    from wdw.tables import note, show_meaning
    from wdw.wording import plural
    from wdw_core.store.exports import export as exporting

    show_meaning(selection)
    size = exporting.with_defaults(selection, format).size()
    card, notes = exporting.export(selection, format, output)
    for text in notes:
        note(text)
    click.echo(f"Exported {plural(size, 'matching person')} to {output}. Its card is {card}.")
