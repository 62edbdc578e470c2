"""Manifest files -> numbered records, whatever their columns mean."""

import csv
import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from wdw_core.errors import WdwError

MOST_ROW_CHARACTERS = 4_000_000
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 20

Record = dict[str, Any] | str
"""A row's values by column, or the reason why it has none."""
Records = Iterator[tuple[int, Record]]


def column_key(column: str) -> str:
    """'File Name', 'file_name' and 'fileName' are one column."""
    return re.sub(r"[\W_]+", "", column).casefold()


def read_records(path: Path, known_columns: Collection[str]) -> Records:
    """Yields each record with its line number. A table's header is its first row with a known column."""
    read = READERS.get(path.suffix.lower())
    if read is None:
        raise WdwError(f"{path}: a manifest's name must end in one of {', '.join(READERS)}")
    try:
        # Bytes that are not UTF-8 survive as surrogates, so that only their own row is refused.
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            yield from read(file, known_columns)
    except OSError as error:
        raise WdwError(f"{path}: {error.strerror}") from error


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MOST_ROW_CHARACTERS):
        if len(line) == MOST_ROW_CHARACTERS:
            raise WdwError(f"{file.name}: a line is longer than {MOST_ROW_CHARACTERS:,} characters")
        if "\x00" in line[:4]:
            raise WdwError(f"{file.name} is not UTF-8 text; save it as UTF-8")
        yield line


def _json_lines(file: TextIO, known_columns: Collection[str]) -> Records:
    for number, line in enumerate(_lines(file), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield number, f"not JSON ({error})"
            else:
                yield number, record if isinstance(record, dict) else "not a JSON object"


def _table(file: TextIO, known_columns: Collection[str]) -> Records:
    csv.field_size_limit(MOST_ROW_CHARACTERS)
    lines = _lines(file)
    title_rows, separator, header = _find_header(lines, known_columns, file.name)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = title_rows + rows.line_num + 2
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            yield (
                number,
                f"a quotation mark is unmatched, up to line {title_rows + rows.line_num + 1} ({error})",
            )
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield number, f"{len(cells)} cells under {len(header)} columns; is a '{separator}' unquoted?"
        elif any(cell.strip() for cell in cells) and cells != header:
            yield (
                number,
                {column: cell.strip() for column, cell in zip(header, cells, strict=False) if column},
            )


def _find_header(
    lines: Iterator[str], known_columns: Collection[str], name: str
) -> tuple[int, str, list[str]]:
    for title_rows, line in enumerate(islice(lines, _MOST_TITLE_ROWS)):
        splits = {
            mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in _SEPARATORS
        }
        known = {mark: sum(column_key(cell) in known_columns for cell in splits[mark]) for mark in splits}
        separator = max(splits, key=lambda mark: (known[mark], len(splits[mark])))
        if known[separator]:
            return title_rows, separator, splits[separator]
    raise WdwError(f"{name}: no header row with a 'file_name' or 'caption' column")


READERS: dict[str, Callable[[TextIO, Collection[str]], Records]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".csv": _table,
    ".tsv": _table,
}
