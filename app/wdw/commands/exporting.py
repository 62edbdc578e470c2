"""`wdw export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wdw.commands.options import PATH
from wdw.commands.printing import note
from wdw.commands.selecting import selecting
from wdw.wording import plural
from wdw_core.store.exports.options import CROPS, FORMATS, LONG_NAME, SIDECAR_NAMES

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection


@click.command()
@selecting
@click.option("--format", required=True, type=click.Choice(FORMATS))
@click.option(
    "--output",
    required=True,
    type=PATH,
    help="A new file. For dataset, a new folder; for xmp, any folder, which may be the photos' own.",
)
@click.option(
    "--crop", type=click.Choice(CROPS), help="dataset: the face or the upper body.  [default: face]"
)
@click.option("--size", type=int, metavar="PIXELS", help="dataset: make every crop a square of this side.")
@click.option(
    "--margin",
    type=float,
    metavar="SHARE",
    help="dataset: added on each side, in sizes of the face.  [default: 0.3 for a face, 0 for a body]",
)
@click.option("--named-only", is_flag=True, help="dataset: leave out those who have no name.")
@click.option("--vectors", is_flag=True, help="dataset: add face descriptors, and any image-text vectors.")
@click.option("--splits", metavar="SHARES", help="dataset: train,test or train,validation,test: 80,10,10.")
@click.option("--people-apart", is_flag=True, help="dataset: put no person into two splits.")
@click.option("--seed", type=int, help="dataset: another seed gives other splits.  [default: 0]")
@click.option(
    "--sidecar-name",
    type=click.Choice(SIDECAR_NAMES),
    help=f"xmp: how new sidecars are named.  [default: {LONG_NAME}]",
)
@click.option(
    "--list-changed", type=PATH, help="xmp: a new file, to list the sidecars that this export changes."
)
def export(selection: "Selection", format: str, output: Path, **options: Any) -> None:
    """Write the annotations for other tools, with a dataset card.

    TEXT and the filters are those of `wdw search`. A name that fails them is not written.
    XMP holds only corrected names and those that are at least 0.9 sure, unless --min-confidence is given.
    """
    from wdw.api import exporting

    exported = exporting.export(selection, output, format, **options)
    for text in exported.notes:
        note(text)
    click.echo(
        f"Exported {plural(exported.persons, 'matching person')} to {output}. Its card is {exported.card}."
    )
