"""`wdw search`, `wdw count` and `wdw export`, which share their filters."""

import sys
from functools import wraps
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wdw
from wdw.commands.options import PATH, Command, together, workspace_option
from wdw.commands.printing import note, show_table
from wdw.wording import advice, describe, plural
from wdw_core.errors import WdwError
from wdw_core.text.safe import write_csv, write_jsonl

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection

_MATCHES_SHOWN, _COUNTS_SHOWN, _MOST_ON_SHEETS, _PHOTOS_A_SHEET = 20, 50, 1200, 24
_LONGEST_CAPTION = 100
_LIMIT = click.IntRange(1, 2**62)
_FILTERS = {
    "name": ("--name", "NAME", "The person, by any words of their name."),
    "verb": ("--verb", "VERB", "What they do, in any tense; its synonyms count."),
    "action": ("--action", "VERB", "What they are seen doing, whatever the caption says."),
    "caption": ("--caption", "TEXT", "Words that the caption has. Also finds photos with no face."),
    "looks": ("--looks", "TEXT", "How the photo looks, in any language, after `wdw run --actions`."),
    "pictured_with": ("--with", "NAME", "Somebody else whose face is in the photo."),
    "captioned_with": ("--captioned-with", "NAME", "Somebody else whom the caption names, pictured or not."),
    "since": ("--since", "DATE", "From this year, month or day on: 2003, 2003-04, 2003-04-17."),
    "until": ("--until", "DATE", "Up to the end of this year, month or day."),
    "min_confidence": ("--min-confidence", "P", "At least this sure, from 0 to 1."),
    "outlet": ("--outlet", "TEXT", "Part of the outlet's name."),
    "credit": ("--credit", "TEXT", "Part of the credit."),
    "rights": ("--rights", "TEXT", "Part of the statement of rights."),
    "source": ("--source", "TEXT", "Part of the path or address of the crawl."),
    "topic": ("--topic", "K", "A topic that `wdw topics` found."),
    "labelled_by": ("--labelled-by", "HOW", "model (from the caption), recognition, file or correction."),
    "face_group": ("--face-group", "ID", "One unnamed person: `wdw count --by face_group` lists them."),
    "name_id": ("--name-id", "ID", "One person, by the name_id of the annotations."),
    "where": ("--where", "COLUMN=VALUE", "A column of the roster or of a manifest: party=Labour."),
    "language": ("--language", "CODE", "The caption's language: en, de, fr or es."),
}


def _selecting(command: Command) -> Command:
    """Gives a command TEXT, the filters and --workspace, and calls it with the selection that they make."""

    @wraps(command)
    def with_selection(workspace: Path, text: tuple[str, ...], **options: Any) -> None:
        filters: Any = {field: options.pop(field) or None for field in _FILTERS}
        if text and not "".join(text).strip():
            raise WdwError("TEXT is blank. Leave it out to match everybody.")
        selection = wdw.open(workspace).select(" ".join(text), **filters)
        for term in selection.meaning.terms:
            note(describe(term, selection.catalog.has_vectors))
        if suggestions := selection.meaning.suggestions:
            note(f"Did you mean: {'; '.join(suggestion.label for suggestion in suggestions)}?")
        command(selection, **options)

    flags = (
        click.option(flag, field, metavar=metavar, multiple=True, help=help)
        for field, (flag, metavar, help) in _FILTERS.items()
    )
    return together(click.argument("text", nargs=-1), *flags, workspace_option)(with_selection)


@click.command()
@_selecting
@click.option(
    "--order",
    type=click.Choice(["confidence", "newest", "oldest", "review"]),
    default="confidence",
    show_default=True,
    help="By default the surest come first, or the best by looks; with review, the least certain.",
)
@click.option("--limit", type=_LIMIT, help=f"At most so many.  [default: {_MATCHES_SHOWN}; all as JSON]")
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
    columns = (
        f"unique_name(name, name_id) AS name, verb, action, confidence, {DAY} AS date, file_name, person"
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


def _advise(selection: "Selection", size: int) -> None:
    if text := advice(selection, size):
        note(text)


def _draw_sheets(selection: "Selection", order: str, count: int, path: Path) -> None:
    """The first page is `path`, and the others have their number after its stem."""
    from wdw_core.store.drawing import found_sheet
    from wdw_core.store.queries.hits import best_photos, unlabelled
    from wdw_core.workspace.outputs import Output

    workspace = selection.catalog.workspace
    outputs = [Output(path, workspace.root, suffixes=(".jpg", ".jpeg", ".png"))]
    photos = best_photos(selection, order, min(count, _MOST_ON_SHEETS))
    pages = [photos[start : start + _PHOTOS_A_SHEET] for start in range(0, len(photos), _PHOTOS_A_SHEET)]
    outputs += [Output(path.with_stem(f"{path.stem}-{n}"), workspace.root) for n in range(2, len(pages) + 1)]
    drawn, used = 0, 0
    for page in pages:
        rows = [row if row["is_hit"] else unlabelled(row) for persons in page for row in persons]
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


@click.command()
@_selecting
@click.option(
    "--by",
    multiple=True,
    default=["name"],
    show_default=True,
    help="Any of name, name-id, verb, action, with, captioned-with, month, year, outlet, labelled-by, "
    "face-group and the roster's columns, with commas between.",
)
@click.option(
    "--unit",
    type=click.Choice(["publications", "pictures"]),
    default="publications",
    show_default=True,
    help="Count each use of a photo with a caption, or a picture and its near-copies once.",
)
@click.option("--limit", type=_LIMIT, help=f"At most so many rows.  [default: {_COUNTS_SHOWN}; all as CSV]")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--chart", type=PATH, help="Draw into a new .png, .svg or .pdf file.")
def count(
    selection: "Selection",
    by: tuple[str, ...],
    unit: str,
    limit: int | None,
    as_csv: bool,
    chart: Path | None,
) -> None:
    """Count how often people were pictured: doing what, with whom, when and where.

    TEXT and the filters are those of `wdw search`.
    """
    from wdw.api.arguments import words_of
    from wdw_core.store.queries.counts import counted, totals
    from wdw_core.workspace.outputs import Output

    keys = words_of(by)
    counts = counted(selection, keys, unit)
    if chart:
        from wdw.commands.charts import SUFFIXES, save_chart

        with Output(chart, selection.catalog.workspace.root, suffixes=SUFFIXES).writing() as draft:
            if not counts:
                raise WdwError("No chart was drawn: there is nothing to count.")
            save_chart(counts.to_pylist(), keys, unit, draft)
    shown = counts[: limit or (None if as_csv else _COUNTS_SHOWN)]
    if as_csv:
        write_csv(sys.stdout, shown.column_names, shown.to_pylist())
    else:
        show_table(shown.to_pylist())
    if len(shown) < len(counts):
        note(f"These are the first {len(shown):,} of {len(counts):,} rows; --limit shows more.")
    total = totals(selection)
    note(f"Of {plural(total.persons, 'person')}: {total.unnamed:,} unnamed, {total.undated:,} undated.")
    if total.faceless:
        note(f"The filter also matches {plural(total.faceless, 'photo')} with no face.")


@click.command()
@_selecting
@click.option("--format", required=True, type=click.Choice(["csv", "jsonl", "coco", "xmp"]))
@click.option(
    "--output", required=True, type=PATH, help="A new file; for xmp, a folder, which may be the photos' own."
)
def export(selection: "Selection", format: str, output: Path) -> None:
    """Write the annotations for other tools, with a dataset card.

    TEXT and the filters are those of `wdw search`. A name that fails them is not written.
    XMP holds only corrected names and those that are at least 0.9 sure, unless --min-confidence is given.
    """
    from wdw.api import queries

    exported = queries.export(selection, output, format)
    for text in exported.notes:
        note(text)
    click.echo(
        f"Exported {plural(exported.persons, 'matching person')} to {output}. Its card is {exported.card}."
    )
