"""Reads a photo that no manifest lists, with the sidecars beside it."""

import json
from collections.abc import Iterator
from dataclasses import replace

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.limits import MOST_CAPTION_BYTES
from wdw_core.sources.files.photos import checked_photo
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.texts import NOT_UTF8, in_encoding, open_text
from wdw_core.sources.files.trees import File, Tree
from wdw_core.sources.listed import entry_of
from wdw_core.sources.manifests.columns import ColumnMap
from wdw_core.sources.manifests.rows import ManifestRow, rows_of
from wdw_core.sources.metadata.camera_labels import without_labels
from wdw_core.sources.sidecars.names import Sidecars
from wdw_core.sources.sidecars.takeout import takeout_fields
from wdw_core.sources.sidecars.xmp import FoundPhoto, with_xmp_sidecars
from wdw_core.text.safe import valid_utf8


def read_loose(tree: Tree, path: str, sidecars: Sidecars, columns: ColumnMap) -> Iterator[Entry | Skip]:
    """The `.txt` gives the caption, unless one was chosen by column."""
    file_name = valid_utf8(path)
    try:
        photo = with_xmp_sidecars(tree, checked_photo(tree.file(path)), sidecars)
        caption = _text_in(tree.file(sidecars.text), columns.encoding) if sidecars.text else None
    except UnusableError as error:
        yield Skip.of(file_name, error)
        return
    yield from described(file_name, photo, tree, sidecars.json, columns, caption)


def described(
    file_name: str,
    photo: FoundPhoto,
    tree: Tree,
    json_path: str | None,
    columns: ColumnMap,
    caption: str | None = None,
) -> Iterator[Entry | Skip]:
    """The photo's entries, with what its JSON sidecar in that tree says. `caption` is that of its `.txt`."""
    rows = _rows_in(tree, json_path, columns) if json_path else [ManifestRow(1)]
    if from_takeout := takeout_fields(rows[0].record):
        photo = photo._replace(sidecars=(*photo.sidecars, from_takeout))
        rows = [replace(rows[0], caption=without_labels(rows[0].caption or "") or None)]
    if caption and not (rows[0].caption and "caption" in dict(columns.chosen)):
        rows = [replace(rows[0], caption=caption)]
    for row in rows:
        yield from entry_of(file_name, photo, row, valid_utf8(json_path or ""))


def _rows_in(tree: Tree, path: str, columns: ColumnMap) -> list[ManifestRow]:
    try:
        record = json.loads(_text_in(tree.file(path), columns.encoding))
        if not isinstance(record, dict):
            raise ValueError("not a JSON object")
    except (UnusableError, ValueError, RecursionError) as error:
        return [ManifestRow(1, unread=(str(error),))]
    rows = rows_of(1, record, columns, lambda _: columns.date_order)
    absent = [f"no {theirs!r}" for ours, theirs in columns.chosen if ours not in columns.match(record)]
    problems = [rows[0].problem] if rows[0].problem else absent
    return [replace(rows[0], unread=(*rows[0].unread, *problems)), *rows[1:]]


def _text_in(file: File, encoding: str | None) -> str:
    if file.size > MOST_CAPTION_BYTES:
        raise UnusableError(Reason.CAPTION_TOO_LONG, f"{file.name} is over {MOST_CAPTION_BYTES:,} bytes")
    try:
        with file.open(seekable=False) as stream, open_text(stream) as characters:
            text = in_encoding(characters.read(), encoding)
    except (OSError, UnicodeError) as error:
        raise UnusableError(Reason.UNREADABLE_CAPTION, f"{file.name}: {cause_of(error)}") from error
    if "\x00" in text or valid_utf8(text) != text:
        raise UnusableError(Reason.UNREADABLE_CAPTION, f"{file.name} {NOT_UTF8}")
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
