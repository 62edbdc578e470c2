"""Which persons a search, a count, an export or a page of the gallery is about."""

import calendar
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from wdw_core.errors import WdwError

_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Filter:
    """A person must meet all that is given."""

    text: str | None = None
    """A name, a verb or both, and perhaps a companion: 'obama shaking hands with putin'."""
    name: str | None = None
    verb: str | None = None
    pictured_with: str | None = None
    captioned_with: str | None = None
    since: date | None = None
    until: date | None = None
    min_confidence: float | None = None
    outlet: str | None = None
    topic: int | None = None
    exact_name: str | None = None

    @classmethod
    def parse(cls, typed: Mapping[str, str | None]) -> Self:
        """From the texts of options or of a form. Blank ones and other keys are ignored."""
        values = {}
        for field in cls.__dataclass_fields__:
            if (text := typed.get(field) or "").strip():
                read, expected = _READERS.get(field, (_text, f"at most {_LONGEST_TEXT} characters of UTF-8"))
                try:
                    values[field] = read(text)
                except ValueError:
                    raise WdwError(
                        f"{field.replace('_', ' ')}: expected {expected}, not {text[:40]!r}"
                    ) from None
        return cls(**values)

    def typed(self) -> dict[str, str]:
        """What `parse` reads back."""
        return {field: str(value) for field, value in vars(self).items() if value is not None}


def _text(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise ValueError
    return text.encode().decode()  # A shell can pass bytes that are no text.


def _days(text: str) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    if not (parts := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text.strip())):
        raise ValueError
    year, month, day = parts.groups()
    last = date(int(year), int(month or 12), 1)
    last = last.replace(day=int(day or calendar.monthrange(last.year, last.month)[1]))
    return date(int(year), int(month or 1), int(day or 1)), last


def _within(number: float, most: float) -> float:
    if not 0 <= number <= most:
        raise ValueError
    return number


_A_DATE = "a date such as 2003, 2003-04 or 2003-04-17"
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "since": (lambda text: _days(text)[0], _A_DATE),
    "until": (lambda text: _days(text)[1], _A_DATE),
    "min_confidence": (lambda text: _within(float(text), 1), "a number from 0 to 1"),
    "topic": (lambda text: _within(int(text), 2**31), "a topic's number"),
}
