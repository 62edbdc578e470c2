"""Keeps untrusted text from acting as formulas in a spreadsheet or as commands to a terminal."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

# Controls, the marks that reorder text, and what XML cannot hold. Tabs and line ends are not among them.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def valid_utf8(text: str) -> str:
    """Replaces lone surrogates, which stand for bytes that were not UTF-8, with question marks."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    # All text is quoted, as some spreadsheets would start a new cell at a semicolon.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)


def write_jsonl(file: TextIO, rows: Iterable[dict[str, Any]]) -> None:
    encoder = json.JSONEncoder(ensure_ascii=False, default=str)
    for row in rows:
        line = encoder.encode(row)
        file.write((line if line.isprintable() else json.dumps(row, default=str)) + "\n")


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return ("'" if _FORMULA.match(value) else "") + harmless(value).replace("\r\n", "\n").replace("\r", "\n")
