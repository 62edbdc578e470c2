"""Reads a manifest file into numbered records, without interpreting its columns."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from wdw_core.errors import UnusableError, WdwError
from wdw_core.sources.files.limits import MOST_ROW_CHARACTERS
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.suffixes import MANIFEST_SUFFIXES, TEXT_MANIFEST_SUFFIXES, suffix_of
from wdw_core.sources.files.trees import File, local_file
from wdw_core.sources.manifests.columns import column_key
from wdw_core.sources.manifests.json_records import json_records

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20

Record = dict[str, Any] | str
"""A row's values by column, or the reason why it has none."""
Records = Iterator[tuple[int, Record]]


def place_in(file: File, number: int) -> str:
    """Where a record is, for a message."""
    return f"{file.name}, {'row' if suffix_of(file.name) in ('.json', '.parquet') else 'line'} {number}"


def as_file(path: Path | File) -> File:
    try:
        return path if isinstance(path, File) else local_file(path)
    except UnusableError as error:
        raise WdwError(error.detail) from error


def read_records(path: Path | File, known_columns: Collection[str]) -> Records:
    """Yields each record with its line or row number. A table's header is found by its known columns."""
    file = as_file(path)
    if (suffix := suffix_of(file.name)) not in MANIFEST_SUFFIXES:
        raise WdwError(
            f"{file.name}: a manifest's name must end in {', '.join(TEXT_MANIFEST_SUFFIXES)} or .parquet"
        )
    try:
        with file.open(seekable=suffix == ".parquet") as stream:
            if suffix == ".parquet":
                from wdw_core.sources.files.parquet import parquet_records  # Arrow is slow to import.

                yield from parquet_records(stream, file.location, file.stamp)
                return
            # Bytes that are not UTF-8 survive as surrogates, so that only their own row is refused.
            with io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="") as text:
                is_table = suffix in (".csv", ".tsv")
                yield from _table(text, known_columns) if is_table else _json(text, suffix != ".json")
    except (OSError, ValueError, RecursionError, csv.Error) as error:
        raise WdwError(f"{file.name}: {cause_of(error)}") from error


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MOST_ROW_CHARACTERS):
        if len(line) == MOST_ROW_CHARACTERS:
            raise ValueError(f"a line is longer than {MOST_ROW_CHARACTERS:,} characters")
        yield _checked_start(line)


def _checked_start(text: str) -> str:
    if "\x00" in text[:4]:
        raise ValueError("it is not UTF-8 text; save it as UTF-8")
    return text


def _json(file: TextIO, named_lines: bool) -> Records:
    """The content decides the format, not the suffix: Hugging Face and Spark write JSON Lines as `.json`."""
    start = _checked_start(file.read(MOST_ROW_CHARACTERS))
    whole: Any = _Peeked(start, file)
    if _starts_as_lines(start) or (named_lines and not re.match(r"\s*\[\s*\{", start)):
        return _json_lines(whole)
    return enumerate(map(_json_record, json_records(whole)), 1)


def _starts_as_lines(start: str) -> bool:
    first_line, _, rest = start.lstrip().partition("\n")
    try:
        return rest.lstrip().startswith("{") and isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


class _Peeked:
    """A text file with its start put back, since a remote file cannot be rewound."""

    def __init__(self, start: str, rest: TextIO) -> None:
        self._start, self._rest = io.StringIO(start, newline=""), rest

    def readline(self, size: int) -> str:
        line = self._start.readline(size)
        return line if line.endswith(("\n", "\r")) else line + self._rest.readline(size - len(line))


def _json_record(value: Any) -> Record:
    return value if isinstance(value, dict) else "not a JSON object"


def _json_lines(file: TextIO) -> Records:
    for number, line in enumerate(_lines(file), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield number, f"not JSON ({error})"
            else:
                yield number, _json_record(record)


def _table(file: TextIO, known_columns: Collection[str]) -> Records:
    csv.field_size_limit(MOST_ROW_CHARACTERS)
    lines = _lines(file)
    title_rows, separator, header = _find_header(lines, known_columns)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = title_rows + rows.line_num + 2
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            last_line = title_rows + rows.line_num + 1
            yield number, f"a quotation mark is unmatched, up to line {last_line} ({error})"
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield number, f"{len(cells)} cells under {len(header)} columns; is a '{separator}' unquoted?"
        elif any(cell.strip() for cell in cells) and cells != header:
            yield number, {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name}


def _find_header(lines: Iterator[str], known_columns: Collection[str]) -> tuple[int, str, list[str]]:
    for title_rows, line in enumerate(islice(lines, _MOST_TITLE_ROWS)):
        splits = {
            mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in _SEPARATORS
        }
        known = {mark: sum(column_key(cell) in known_columns for cell in splits[mark]) for mark in splits}
        separator = max(splits, key=lambda mark: (known[mark], len(splits[mark])))
        if known[separator]:
            keys = [column_key(cell) for cell in splits[separator]]
            for cell in splits[separator]:
                if column_key(cell) in known_columns and keys.count(column_key(cell)) > 1:
                    raise ValueError(f"two columns are called {cell!r}")
            return title_rows, separator, splits[separator]
    if "caption" not in known_columns:
        raise ValueError("no header row with a 'file_name' column")
    raise ValueError("no header row with a 'file_name' or 'caption' column; name yours with --column")
