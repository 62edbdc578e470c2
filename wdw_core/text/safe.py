"""Keeps untrusted text from acting as commands to a terminal, or from breaking a file."""

import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

# Controls, the marks that reorder text, and what XML cannot hold. Tabs and line ends are not among them.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def valid_utf8(text: str) -> str:
    """Replaces lone surrogates, which stand for bytes that were not UTF-8, with question marks."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def write_jsonl(file: TextIO, rows: Iterable[dict[str, Any]]) -> None:
    """A row with a character that is not printable is written in ASCII, with escapes."""
    from pydantic_core import to_json  # Four times as fast as the standard library's.

    for row in rows:
        line = to_json(row, fallback=str).decode()
        file.write((line if line.isprintable() else json.dumps(row, default=str)) + "\n")
