"""`wdw search`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw.filters import NoRepeats, selecting
from wdw_core.errors import WdwError

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection

_SHOWN = 20


@click.command(cls=NoRepeats)
@selecting
@click.option(
    "--order",
    type=click.Choice(["confidence", "newest", "oldest", "review"]),
    default="confidence",
    show_default=True,
    help="With review, the least certain come first.",
)
@click.option(
    "--limit", type=click.IntRange(1, 2**62), help=f"At most so many.  [default: {_SHOWN}; all as JSON]"
)
@click.option("--json", "as_json", is_flag=True, help="Print annotation rows, one a line.")
@click.option(
    "--sheet", type=click.Path(path_type=Path), help="Draw the photos into a new .jpg or .png file."
)
def search(selection: "Selection", order: str, limit: int | None, as_json: bool, sheet: Path | None) -> None:
    """Find the photos where this person does that.

    TEXT is a name, a verb or both, and perhaps a companion: "obama waving", "bush shook hands with putin".
    A repeated filter means either: --name obama --name merkel.
    """
    from wdw.tables import note, show_meaning, show_table
    from wdw.wording import plural
    from wdw_core.store.queries.catalog import DAY
    from wdw_core.store.queries.hits import hits
    from wdw_core.text.safe import write_jsonl

    show_meaning(selection)
    if sheet:
        _draw_sheet(selection, order, limit or _SHOWN, sheet)
    if as_json:
        write_jsonl(sys.stdout, hits(selection, order, limit))
        return
    columns = f"name, verb, confidence, {DAY} AS date, file_name, person"
    rows = list(hits(selection, order, limit or _SHOWN, columns))
    show_table(rows)
    size = selection.size() if len(rows) == (limit or _SHOWN) else len(rows)
    more = f"; these are the first {len(rows):,}, and --limit shows more" if size > len(rows) else ""
    note(f"{plural(size, 'match', 'matches')}{more}.")


def _draw_sheet(selection: "Selection", order: str, count: int, path: Path) -> None:
    from wdw.tables import note
    from wdw.wording import plural
    from wdw_core.store.drawing import draw_documents
    from wdw_core.store.queries.hits import best_photos, unlabelled
    from wdw_core.vision.draw import contact_sheet
    from wdw_core.workspace.outputs import Output

    workspace, most = selection.catalog.workspace, 200
    with Output(path, workspace.root, suffixes=(".jpg", ".jpeg", ".png")).writing() as draft:
        photos = best_photos(selection, order, min(count, most))
        rows = [row if row["is_hit"] else unlabelled(row) for persons in photos for row in persons]
        pictures = [picture for _, picture in draw_documents(workspace, rows, longest=600)]
        if not pictures:
            raise WdwError(f"No sheet was drawn: {'the photos have gone' if photos else 'nothing matches'}.")
        contact_sheet(pictures, columns=4).save(draft)
    gone = len(photos) - len(pictures)
    note(f"Drew {plural(len(pictures), 'photo')} into {path}." + f" {gone:,} more have gone." * bool(gone))
