"""A JSON document of any length, one item of its lists at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from wdw_core.sources.files.limits import MOST_ROW_CHARACTERS

_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder()


def json_items(file: TextIO) -> Iterator[tuple[str | None, bool, Any]]:
    """Yields (key of the outer object or None, whether in a list, value). Raises `ValueError`."""
    text = _Text(file)
    if text.peek() == "{":
        for _ in text.elements("{", "}"):
            key = str(text.value())
            text.take(":")
            yield from _items(text, key)
    elif text.peek():
        yield from _items(text, None)
    if text.peek():
        raise text.error("more follows the end of the JSON")


def _items(text: "_Text", key: str | None) -> Iterator[tuple[str | None, bool, Any]]:
    if text.peek() == "[":
        yield from ((key, True, text.value()) for _ in text.elements("[", "]"))
    else:
        yield key, False, text.value()


class _Text:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at, self._lines_before = file, "", 0, 0

    def peek(self) -> str:
        while True:
            # With a whole row's length in view, a value that does not parse is broken or too long.
            if len(self._text) - self._at < MOST_ROW_CHARACTERS and (
                more := self._file.read(MOST_ROW_CHARACTERS)
            ):
                self._lines_before += self._text.count("\n", 0, self._at)
                self._text, self._at = self._text[self._at :] + more, 0
                continue
            if self._at == len(self._text) or not self._text[self._at].isspace():
                return self._text[self._at : self._at + 1]
            found = _NOT_SPACE.search(self._text, self._at)
            self._at = found.start() if found else len(self._text)

    def take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.error(f"not JSON (expecting '{mark}')")
        self._at += 1

    def elements(self, opening: str, closing: str) -> Iterator[None]:
        self.take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.take(",")
        self.take(closing)

    def value(self) -> Any:
        self.peek()
        try:
            value, self._at = _DECODER.raw_decode(self._text, self._at)
        except RecursionError:
            raise self.error("the JSON is nested too deeply") from None
        except json.JSONDecodeError as error:
            self._at = error.pos
            limit = f", or an item of over {MOST_ROW_CHARACTERS:,} characters"
            raise self.error(
                f"not JSON ({error.msg}){limit * (len(self._text) >= MOST_ROW_CHARACTERS)}"
            ) from None
        return value

    def error(self, cause: str) -> ValueError:
        line = self._lines_before + self._text.count("\n", 0, self._at) + 1
        return ValueError(f"line {line}: {cause}")
