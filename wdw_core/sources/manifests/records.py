"""Reads a manifest file into numbered records, without interpreting its columns."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from wdw_core.errors import UnusableError, WdwError
from wdw_core.sources.files.limits import MOST_ROW_CHARACTERS
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.suffixes import MANIFEST_SUFFIXES, TEXT_MANIFEST_SUFFIXES, suffix_of
from wdw_core.sources.files.texts import in_encoding, open_text
from wdw_core.sources.files.trees import File, local_file
from wdw_core.sources.manifests.delimited import delimited_records
from wdw_core.sources.manifests.json_records import json_records
from wdw_core.sources.manifests.tables import Record, Records
from wdw_core.text.safe import valid_utf8


def place_in(file: File, number: int) -> str:
    """Where a record is, for a message."""
    return (
        f"{file.name}, {'row' if suffix_of(file.name) in ('.json', '.xlsx', '.parquet') else 'line'} {number}"
    )


def as_file(path: Path | File) -> File:
    try:
        return path if isinstance(path, File) else local_file(path)
    except UnusableError as error:
        raise WdwError(error.detail) from error


def read_records(path: Path | File, known_columns: Collection[str], encoding: str | None = None) -> Records:
    """Yields each record with its line or row number. A table's header is found by its known columns.

    `encoding` is that of the lines that are not UTF-8.
    """
    file = as_file(path)
    if (suffix := suffix_of(file.name)) not in MANIFEST_SUFFIXES:
        raise WdwError(f"{file.name}: a table's name must end in one of {', '.join(MANIFEST_SUFFIXES)}")
    try:
        with file.open(seekable=suffix not in TEXT_MANIFEST_SUFFIXES) as stream:
            # Arrow and openpyxl are slow to import.
            if suffix == ".parquet":
                from wdw_core.sources.files.parquet import parquet_records

                yield from parquet_records(stream, file.location, file.stamp)
            elif suffix == ".xlsx":
                from wdw_core.sources.manifests.excel import excel_records

                yield from excel_records(stream, file.size, known_columns)
            else:
                with open_text(stream) as text:
                    if suffix in (".csv", ".tsv"):
                        yield from delimited_records(_lines(text, encoding), known_columns)
                    else:
                        yield from _json(text, suffix != ".json", encoding)
    except (OSError, ValueError, RecursionError, csv.Error) as error:
        raise WdwError(valid_utf8(f"{file.name}: {cause_of(error)}")) from error


def _lines(file: TextIO, encoding: str | None) -> Iterator[str]:
    while line := file.readline(MOST_ROW_CHARACTERS):
        if len(line) == MOST_ROW_CHARACTERS:
            raise ValueError(f"a line is longer than {MOST_ROW_CHARACTERS:,} characters")
        yield in_encoding(_checked_start(line), encoding)


def _checked_start(text: str) -> str:
    if "\x00" in text[:4]:
        raise ValueError("it is not UTF-8 text; save it as UTF-8")
    return text


def _json(file: TextIO, named_lines: bool, encoding: str | None) -> Records:
    """The content decides the format, not the suffix: Hugging Face and Spark write JSON Lines as `.json`."""
    start = _checked_start(file.read(MOST_ROW_CHARACTERS))
    whole: Any = _Peeked(start, file, encoding)
    if _starts_as_lines(start) or (named_lines and not re.match(r"\s*\[\s*\{", start)):
        return _json_lines(_lines(whole, None))
    return enumerate(map(_json_record, json_records(whole)), 1)


def _starts_as_lines(start: str) -> bool:
    first_line, _, rest = start.lstrip().partition("\n")
    try:
        return rest.lstrip().startswith("{") and isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


class _Peeked:
    """A text file with its start put back, since a remote file cannot be rewound."""

    def __init__(self, start: str, rest: TextIO, encoding: str | None) -> None:
        self._start, self._rest, self._encoding = io.StringIO(start, newline=""), rest, encoding

    def readline(self, size: int) -> str:
        line = self._start.readline(size)
        line += "" if line.endswith(("\n", "\r")) else self._rest.readline(size - len(line))
        return in_encoding(line, self._encoding)


def _json_record(value: Any) -> Record:
    return value if isinstance(value, dict) else "not a JSON object"


def _json_lines(lines: Iterator[str]) -> Records:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield number, f"not JSON ({error})"
            else:
                yield number, _json_record(record)
