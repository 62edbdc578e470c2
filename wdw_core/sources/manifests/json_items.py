"""Streams a JSON document of any length with ijson, one item of its lists at a time."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from wdw_core.sources.files.limits import MOST_ROW_CHARACTERS

_PIECE = 4096
# ijson refuses NaN and Infinity, which Python writes, and lone surrogates, which should cost only their row.
# It is given numbers in their place, since a number is valid both inside and outside a string.
_MARK = "1E-99999900"
_STAND_INS = {text: f"{_MARK}{n}" for n, text in enumerate(["NaN", "Infinity", r"\ud", r"\uD"])}
_REFUSED = re.compile(r"\\\\|NaN|Infinity|\\u[dD]")


def json_items(file: TextIO) -> Iterator[tuple[str | None, bool, Any]]:
    """Yields (key of the outer object or None, whether in a list, value). Raises `ValueError`."""
    reader = _Reader(file)
    try:
        for event, value in reader.events:
            if event == "start_map":
                for key in reader.keys():  # noqa: SIM118
                    yield from reader.items(key, *next(reader.events))
            else:
                yield from reader.items(None, event, value)
    except RecursionError:
        raise ValueError(f"line {reader.line}: the JSON is nested too deeply") from None
    except (ArithmeticError, SystemError):  # ijson's C code reports too many digits as a SystemError.
        raise ValueError(f"line {reader.line}: a number is too large") from None
    except ijson.JSONError as error:
        if not reader.is_empty:
            raise ValueError(f"line {reader.line}: not JSON ({str(error).splitlines()[0]})") from None


class _Reader:
    """Feeds ijson at most a line at a time, so that an error has a line number, and builds the values."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._piece, self._item_length = file, "", 0
        self.line, self.is_empty = 1, True
        self.events = ijson.basic_parse(self)

    def read(self, size: int) -> bytes:
        if self._item_length > MOST_ROW_CHARACTERS:
            raise ValueError(f"line {self.line}: an item of over {MOST_ROW_CHARACTERS:,} characters")
        self.line += self._piece.endswith("\n")
        piece = last = self._file.readline(_PIECE) if size else ""
        # A piece must not end within a word or an escape.
        while (last[-1:].isalpha() or last.endswith("\\")) and len(piece) <= MOST_ROW_CHARACTERS:
            piece += (last := self._file.readline(1))
        self._piece, self._item_length = piece, self._item_length + len(piece)
        self.is_empty = self.is_empty and not piece.strip()
        escaped = piece.encode(errors="backslashreplace").decode()
        return _REFUSED.sub(lambda found: _STAND_INS.get(found[0], found[0]), escaped).encode()

    def keys(self) -> Iterator[str]:
        return (_restored(key) for _, key in iter(self.events.__next__, ("end_map", None)))

    def items(self, key: str | None, event: str, value: Any) -> Iterator[tuple[str | None, bool, Any]]:
        in_list = event == "start_array"
        for start in self._elements() if in_list else [(event, value)]:
            yield key, in_list, self._value(*start)
            self._item_length = 0

    def _elements(self) -> Iterator[tuple[str, Any]]:
        return iter(self.events.__next__, ("end_array", None))

    def _value(self, event: str, value: Any) -> Any:
        if event == "start_map":
            return {key: self._value(*next(self.events)) for key in self.keys()}
        if event == "start_array":
            return [self._value(*start) for start in self._elements()]
        return _restored(value)


def _restored(value: Any) -> Any:
    """Returns a string or a number as the `json` module reads it."""
    if isinstance(value, Decimal) and _MARK not in str(value):
        return float(value)
    if isinstance(value, Decimal) or (isinstance(value, str) and _MARK in value):
        text = json.dumps(value) if isinstance(value, str) else str(value)
        for original, stand_in in _STAND_INS.items():
            text = text.replace(stand_in, original)
        return json.loads(text)
    return value
