"""Turns a text file's bytes into text. No encoding is guessed."""

import codecs
import io
from contextlib import suppress
from typing import Any, TextIO

from wdw_core.sources.files.streams import Stream
from wdw_core.text.safe import valid_utf8

AUTO = "auto"
"""The value of `--encoding` that withdraws an earlier one."""
NOT_UTF8 = "is not UTF-8 text; save it as UTF-8, or run with --encoding"


def open_text(stream: Stream) -> TextIO:
    """Reads UTF-8, or UTF-16 with a byte order mark, which Excel and PowerShell write.

    Bytes that are not UTF-8 survive as surrogates, so that only their own row is refused.
    """
    raw: Any = stream
    buffered = io.BufferedReader(raw)
    if buffered.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return io.TextIOWrapper(buffered, "utf-16", newline="")
    return io.TextIOWrapper(buffered, "utf-8-sig", "surrogateescape", newline="")


def in_encoding(text: str, encoding: str | None) -> str:
    """Decodes text from `open_text` again in the user's encoding, unless it was UTF-8."""
    if encoding and valid_utf8(text) != text:
        with suppress(UnicodeError):
            return text.encode(errors="surrogateescape").decode(encoding)
    return text
