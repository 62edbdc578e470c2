"""What the columns of a manifest mean."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from wdw_core.captions.pairs import Pair
from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.photos import stamp_of
from wdw_core.sources.records import column_key, read_records

MOST_PAIRS = 200
_TEXTS = ("outlet", "page_url", "credit", "rights")
_DATES = ("taken", "published")


@dataclass(frozen=True)
class Row:
    number: int
    file_name: str | None = None
    caption: str | None = None
    pairs: tuple[Pair, ...] | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """The other fields of an `Entry`."""
    problem: str | None = None
    url: str | None = None
    """The photo's own address."""


def read_manifest(path: Path) -> Iterator[Entry | Skip]:
    for row in read_rows(path):
        if row.problem or not row.file_name:
            detail = f"{path.name}, line {row.number}: {row.problem or 'no file_name'}"
            yield Skip(row.file_name or path.name, Reason.BAD_ROW, detail)
            continue
        photo = path.parent / row.file_name
        try:
            yield Entry(row.file_name, str(photo), stamp_of(photo), row.caption, row.pairs, **row.details)
        except UnusableError as error:
            yield Skip(row.file_name, error.reason, error.detail)


def read_rows(path: Path) -> Iterator[Row]:
    for number, record in read_records(path, known_columns={"filename", "caption", "url"}):
        yield Row(number, problem=record) if isinstance(record, str) else _row(number, record)


def _row(number: int, record: dict[str, Any]) -> Row:
    columns = {column_key(column): column for column in record}
    rest = dict(record)

    def take(name: str) -> Any:
        return rest.pop(columns.get(column_key(name), ""), None)

    file_name = None
    try:
        file_name = _text(take("file_name"), "file_name")
        caption, pairs = _text(take("caption"), "caption"), _pairs(take("pairs"))
        details: dict[str, Any] = {name: _text(take(name), name) or None for name in _TEXTS}
        details |= {name: _day(take(name), name) for name in _DATES}
        url = _text(rest.get(columns.get("url", "")), "url") or None
        details["extra"] = json.dumps(rest, default=str) if rest else None
    except (ValueError, RecursionError) as error:
        return Row(number, file_name, problem=str(error))
    return Row(number, file_name, caption, pairs, details, url=url)


def _text(value: Any, column: str) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise ValueError(f"{column} must be text, not {type(value).__name__}")
    if value.encode(errors="replace").decode() != value:
        raise ValueError(f"{column} is not UTF-8 text; save the file as UTF-8")
    return value


def _day(value: Any, column: str) -> date | None:
    try:
        return date.fromisoformat(str(value)[:10]) if value else None
    except ValueError:
        raise ValueError(f"{column} is {value!r}; write dates as 2024-12-31") from None


def _pairs(value: Any) -> tuple[Pair, ...] | None:
    if value is None or value == "":
        return None
    items = json.loads(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError('pairs must be a list such as [{"name": "...", "verb": "..."}]')
    if len(items) > MOST_PAIRS:
        raise ValueError(f"{len(items):,} pairs; the limit is {MOST_PAIRS}")
    return tuple(_pair({column_key(key): value for key, value in item.items()}) for item in items)


def _pair(item: dict[str, Any]) -> Pair:
    name, verb = ((_text(item.get(key), f"a pair's {key}") or "").strip() for key in ("name", "verb"))
    if not name:
        raise ValueError("a pair has no name")
    position = item.get("position") or None
    if position not in (None, "left", "center", "right") and not (
        type(position) is int and abs(position) < 1000
    ):
        raise ValueError(f"a pair's position is {position!r}, not left, center, right or a rank")
    return Pair(
        name, verb or None, position, item.get("pictured") is not False, item.get("background") is True
    )
