"""Turns a manifest's records into rows with the fields of an entry."""

import functools
import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wdw_core.captions.pairs import Pair
from wdw_core.sources.files.locations import Cell, is_web_url
from wdw_core.sources.files.trees import File
from wdw_core.sources.manifests.columns import ColumnMap, MissingColumnError
from wdw_core.sources.manifests.dates import order_of, read_day
from wdw_core.sources.manifests.records import as_file, read_records
from wdw_core.sources.manifests.values import pairs_of, text_of
from wdw_core.text.safe import valid_utf8
from wdw_core.text.typed import is_null_marker

_TEXTS = ("outlet", "page_url", "credit", "rights")
_DATES = ("taken", "published")


@dataclass(frozen=True)
class ManifestRow:
    number: int
    file_name: str | None = None
    caption: str | None = None
    pairs: tuple[Pair, ...] | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """The other fields of an `Entry`."""
    problem: str | None = None
    url: str | None = None
    """The photo's own address."""
    cell: Cell | None = None
    """The photo itself, where the manifest holds it."""
    unread: tuple[str, ...] = ()
    """Why optional values were left out."""
    record: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)


def read_rows(
    path: Path | File, columns: Mapping[str, str] | ColumnMap | None = None, check_chosen: bool = True
) -> Iterator[ManifestRow]:
    """A row for each caption: a record with a list of captions gives several."""
    file, choice = as_file(path), columns if isinstance(columns, ColumnMap) else ColumnMap.of(columns)

    numbered = functools.partial(read_records, file, choice.header_keys, choice.encoding)

    def records() -> Iterator[dict[str, Any]]:
        return (record for _, record in numbered() if isinstance(record, dict))

    @functools.cache
    def date_order(column: str) -> str | None:
        return choice.date_order or order_of(record.get(column) for record in records())

    if check_chosen:
        _check_chosen(file, choice, records())
    for number, record in numbered():
        if isinstance(record, str):
            yield ManifestRow(number, problem=record)
        else:
            yield from rows_of(number, record, choice, date_order)


def _check_chosen(file: File, columns: ColumnMap, records: Iterator[dict[str, Any]]) -> None:
    """JSON rows may leave out what they lack, so a column is missing only if no row has it."""
    missing, first = dict(columns.chosen), None
    while missing and (record := next(records, None)) is not None:
        first = first or record
        missing = {ours: theirs for ours, theirs in missing.items() if ours not in columns.match(record)}
    if missing and first:
        absent, present = (", ".join(map(repr, names)) for names in (missing.values(), first))
        raise MissingColumnError(f"{file.name} has no column {absent}; its columns are {present}")


def rows_of(
    number: int, record: dict[str, Any], columns: ColumnMap, date_order: Callable[[str], str | None]
) -> list[ManifestRow]:
    cells = {name: value for name, value in record.items() if isinstance(value, Cell)}
    rest = {name: value for name, value in record.items() if name not in cells}
    cell = cells.get(columns.photo_bytes(cells) or "")
    theirs = columns.match(rest)

    def value_of(ours: str) -> Any:
        value = record.get(theirs[ours]) if ours in theirs else None
        return None if isinstance(value, float) and math.isnan(value) else value

    file_name = None
    try:
        file_name = text_of(value_of("file_name"), "file_name")
        captions = value_of("caption") if isinstance(value_of("caption"), list) else [value_of("caption")]
        captions = [text_of(caption, "caption") for caption in captions]
        pairs, unread = pairs_of(value_of("pairs"))
        details = {}
        for ours in (*_TEXTS, *_DATES, "url"):
            try:
                details[ours] = _detail(
                    ours, value_of(ours), functools.partial(date_order, theirs.get(ours, ""))
                )
            except ValueError as error:
                details[ours] = None
                unread.append(f"{valid_utf8(theirs[ours])} is {value_of(ours)!r:.80}: {error}")
            else:
                if ours != "url":
                    rest.pop(theirs.get(ours, ""), None)
        url = details.pop("url")
        if file_name and is_web_url(file_name):
            file_name, url = None, file_name
        for ours in ("caption", "pairs", "file_name") if file_name else ("caption", "pairs"):
            rest.pop(theirs.get(ours, ""), None)
        details["extra"] = json.dumps(rest, default=str) if rest else None
    except (ValueError, RecursionError) as error:
        return [ManifestRow(number, file_name, problem=str(error), record=record)]
    first, *others = captions or [None]
    row = ManifestRow(number, file_name, first, pairs, details, None, url, cell, tuple(unread), record)
    return [row, *(replace(row, caption=other, unread=()) for other in others)]


def _detail(ours: str, value: Any, date_order: Callable[[], str | None]) -> Any:
    if is_null_marker(value):
        return None
    return read_day(value, date_order) if ours in _DATES else text_of(value, "it")
