"""`wdw search`."""

import sys
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw.commands.options import PATH
from wdw.commands.printing import note, show_table
from wdw.commands.selecting import LIMIT, selecting
from wdw.wording import advice, plural
from wdw_core.errors import WdwError
from wdw_core.text.safe import write_jsonl

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection
    from wdw_core.workspace.rows import Row

_MATCHES_SHOWN, _MOST_ON_SHEETS, _PHOTOS_A_SHEET = 20, 1200, 24
_LONGEST_CAPTION = 100


@click.command()
@selecting
@click.option(
    "--order",
    type=click.Choice(["confidence", "newest", "oldest", "review"]),
    default="confidence",
    show_default=True,
    help="By default the surest come first, or the best by looks; with review, the least certain.",
)
@click.option("--limit", type=LIMIT, help=f"At most so many.  [default: {_MATCHES_SHOWN}; all as JSON]")
@click.option("--json", "as_json", is_flag=True, help="Print annotation rows, one a line.")
@click.option("--sheet", type=PATH, help="Draw the photos into new .jpg or .png files, 24 to each.")
def search(selection: "Selection", order: str, limit: int | None, as_json: bool, sheet: Path | None) -> None:
    """Find the photos where this person does that.

    TEXT has names, an action and any other words: "bush and blair shaking hands", "federer trophy".
    A repeated filter means either: --name obama --name merkel.
    """
    from wdw_core.store.queries.catalog import DAY
    from wdw_core.store.queries.hits import captions_of, hits

    if sheet:
        _draw_sheets(selection, order, limit or _MATCHES_SHOWN, sheet)
    if as_json:
        found = hits(selection, order, limit)
        write_jsonl(sys.stdout, chain(first := list(islice(found, 1)), found))
        _advise(selection, len(first))
        return
    action = "action || printf(' (%.2f)', action_confidence) AS action"
    columns = (
        f"unique_name(name, name_id) AS name, verb, {action}, confidence, {DAY} AS date, file_name, person"
    )
    rows = list(hits(selection, order, limit or _MATCHES_SHOWN, f"{columns}, doubt, photo_id, document_id"))
    captions = captions_of(selection.catalog, [row.pop("photo_id") for row in rows])
    for row in rows:
        row["caption"] = _shortened(captions.get(row.pop("document_id")))
    hidden = [key for key in ("action", "doubt", "caption") if not any(row[key] for row in rows)]
    show_table([{key: cell for key, cell in row.items() if key not in hidden} for row in rows])
    size = selection.listed(order).size() if len(rows) == (limit or _MATCHES_SHOWN) else len(rows)
    more = f"; these are the first {len(rows):,}, and --limit shows more" if size > len(rows) else ""
    total = (
        f"{size:,} ranked, the best first" if selection.is_ranked(order) else plural(size, "match", "matches")
    )
    note(f"{total}{more}.")
    _advise(selection, size)


def _shortened(caption: str | None) -> str | None:
    return caption[: _LONGEST_CAPTION - 1] + "…" if caption and len(caption) > _LONGEST_CAPTION else caption


def _with_action(row: "Row") -> "Row":
    """A sheet labels a person with their `verb`, and they may have been found by their action."""
    seen = row["action"] if row["action"] != row["verb_class"] else None
    return row | {"verb": ", ".join(filter(None, (row["verb"], seen)))}


def _advise(selection: "Selection", size: int) -> None:
    if text := advice(selection, size):
        note(text)


def _draw_sheets(selection: "Selection", order: str, count: int, path: Path) -> None:
    """The first page is `path`, and the others have their number after its stem."""
    from wdw_core.store.drawing import found_sheet
    from wdw_core.store.queries.hits import best_photos, unlabelled
    from wdw_core.workspace.outputs import Output

    workspace = selection.catalog.workspace
    outputs = [Output(path, workspace.live.root, suffixes=(".jpg", ".jpeg", ".png"))]
    photos = best_photos(selection, order, min(count, _MOST_ON_SHEETS))
    pages = [photos[start : start + _PHOTOS_A_SHEET] for start in range(0, len(photos), _PHOTOS_A_SHEET)]
    outputs += [
        Output(path.with_stem(f"{path.stem}-{n}"), workspace.live.root) for n in range(2, len(pages) + 1)
    ]
    drawn, used = 0, 0
    for page in pages:
        rows = [
            _with_action(row) if row["is_hit"] else unlabelled(row) for persons in page for row in persons
        ]
        sheet, size = found_sheet(workspace, rows)
        if size:
            with outputs[used].writing() as draft:
                sheet.save(draft)
            drawn, used = drawn + size, used + 1
    if not drawn:
        _advise(selection, len(photos))
        raise WdwError(f"No sheet was drawn: {'the photos have gone' if photos else 'nothing matches'}.")
    files = f"{used} pages, {path} to {outputs[used - 1].path}" if used > 1 else path
    gone = len(photos) - drawn
    note(f"Drew {plural(drawn, 'photo')} into {files}." + f" {gone:,} more have gone." * bool(gone))
