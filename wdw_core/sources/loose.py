"""Reads a photo that no manifest lists, with the `.txt` and `.json` files beside it."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import replace

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.limits import MOST_CAPTION_BYTES
from wdw_core.sources.files.photos import checked_photo
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.trees import File, Tree
from wdw_core.sources.listed import entry_of
from wdw_core.sources.manifests.columns import ColumnMap
from wdw_core.sources.manifests.rows import ManifestRow, rows_of
from wdw_core.text.safe import valid_utf8

SIDECAR_SUFFIXES = (".txt", ".json")


def sidecar_names(photo: str) -> list[tuple[str, str]]:
    """Returns the stems and suffixes of a photo's sidecars: `a.jpg.txt`, then `a.txt`."""
    return [(stem, suffix) for suffix in SIDECAR_SUFFIXES for stem in (photo, posixpath.splitext(photo)[0])]


def read_loose(
    tree: Tree, path: str, sidecars: Mapping[str, str], columns: ColumnMap
) -> Iterator[Entry | Skip]:
    """`sidecars` has their paths by suffix. The `.txt` gives the caption, unless one was chosen by column."""
    file_name = valid_utf8(path)
    try:
        photo = checked_photo(tree.file(path))
        caption = _text_in(tree.file(sidecars[".txt"])) if ".txt" in sidecars else None
    except UnusableError as error:
        yield Skip.of(file_name, error)
        return
    rows = _rows_in(tree, sidecars[".json"], columns) if ".json" in sidecars else [ManifestRow(1)]
    if caption and not (rows[0].caption and "caption" in dict(columns.chosen)):
        rows = [replace(rows[0], caption=caption)]
    for row in rows:
        yield from entry_of(file_name, photo, row, valid_utf8(sidecars.get(".json", "")))


def _rows_in(tree: Tree, path: str, columns: ColumnMap) -> list[ManifestRow]:
    try:
        record = json.loads(_text_in(tree.file(path)))
        if not isinstance(record, dict):
            raise ValueError("not a JSON object")
    except (UnusableError, ValueError, RecursionError) as error:
        return [ManifestRow(1, unread=(str(error),))]
    rows = rows_of(1, record, columns, lambda _: columns.date_order)
    absent = [f"no {theirs!r}" for ours, theirs in columns.chosen if ours not in columns.match(record)]
    problems = [rows[0].problem] if rows[0].problem else absent
    return [replace(rows[0], unread=(*rows[0].unread, *problems)), *rows[1:]]


def _text_in(file: File) -> str:
    if file.size > MOST_CAPTION_BYTES:
        raise UnusableError(Reason.CAPTION_TOO_LONG, f"{file.name} is over {MOST_CAPTION_BYTES:,} bytes")
    try:
        with file.open(seekable=False) as stream:
            text = stream.read().decode("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise UnusableError(Reason.UNREADABLE_CAPTION, f"{file.name}: {cause_of(error)}") from error
    if "\x00" in text or valid_utf8(text) != text:
        raise UnusableError(Reason.UNREADABLE_CAPTION, f"{file.name} is not UTF-8 text; save it as UTF-8")
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
