"""Which persons a search, a count, an export or a page of the gallery is about."""

import calendar
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from wdw_core.captions.lexicon import FOLDERS
from wdw_core.errors import WdwError

_LONGEST_TEXT = 300
_LIMITS = ("since", "until", "min_confidence")
LABELLERS = ("model", "recognition", "file", "correction")

Texts = str | Sequence[str] | None


@dataclass(frozen=True)
class Filter:
    """A person must meet every field that is given. A list in a field means any one of its values."""

    text: Texts = None
    """A request in words: 'obama shaking hands with putin', 'federer trophy'."""
    name: Texts = None
    verb: Texts = None
    pictured_with: Texts = None
    captioned_with: Texts = None
    since: date | None = None
    until: date | None = None
    min_confidence: float | None = None
    outlet: Texts = None
    topic: int | Sequence[int] | None = None
    exact_name: Texts = None
    labelled_by: Texts = None
    face_group: Texts = None
    name_id: Texts = None
    where: Texts = None
    """Columns of the roster or of a manifest: 'party=Labour'. Values of one column mean either."""
    language: Texts = None
    caption: Texts = None
    """Words that the caption must have."""
    looks: Texts = None
    """How the person and the photo look, in any language."""
    credit: Texts = None
    rights: Texts = None
    source: Texts = None
    action: Texts = None
    """What they are seen doing, where `verb` is what the caption says."""

    def __post_init__(self) -> None:
        """Stores one value as itself and several as a tuple, so that equal filters compare equal."""
        for field, value in vars(self).items():
            if value is None:
                continue
            values = tuple(dict.fromkeys(_listed(value)))
            if field in _LIMITS and len(values) != 1:
                given = " and ".join(map(str, values)) or "none"
                raise WdwError(f"{field.replace('_', ' ')}: expected one value, not {given}")
            object.__setattr__(self, field, values[0] if len(values) == 1 else values)

    @classmethod
    def parse(cls, typed: Mapping[str, Texts]) -> Self:
        """Reads the texts of options or of a query string. Blank ones and other keys are ignored."""
        texts_of = getattr(typed, "getlist", typed.get)  # A multi-dict's `get` gives only the last value.
        values: dict[str, Any] = {
            field: [_read(field, text) for text in _listed(texts_of(field) or ()) if text.strip()] or None
            for field in cls.__dataclass_fields__
        }
        return cls(**values)

    def given(self) -> dict[str, list[Any]]:
        """The values of each field that is set."""
        return {field: _listed(value) for field, value in vars(self).items() if value is not None}

    def typed(self) -> dict[str, list[str]]:
        """The texts that `parse` reads back."""
        return {field: [str(value) for value in values] for field, values in self.given().items()}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _read(field: str, text: str) -> Any:
    read, expected = _READERS.get(field, (_text, f"at most {_LONGEST_TEXT} characters of UTF-8"))
    try:
        return read(text)
    except ValueError:
        raise WdwError(f"{field.replace('_', ' ')}: expected {expected}, not {text[:40]!r}") from None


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


def _labeller(text: str) -> str:
    return LABELLERS[LABELLERS.index(text.strip().lower())]


def _column_and_value(text: str) -> str:
    if "=" not in text:
        raise ValueError
    return _text(text)


def _language(text: str) -> str:
    """Reads "de" or "German"."""
    codes = {name: code for code, folder in FOLDERS.items() for name in (code, folder)}
    if not (code := codes.get(text.strip().lower())):
        raise ValueError
    return code


def _within(number: float, most: float) -> float:
    if not 0 <= number <= most:
        raise ValueError
    return number


_A_DATE = "a date such as 2003, 2003-04 or 2003-04-17"
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "since": (lambda text: _days(text)[0], _A_DATE),
    "until": (lambda text: _days(text)[1], _A_DATE),
    "min_confidence": (lambda text: _within(float(text), 1), "a number from 0 to 1"),
    "labelled_by": (_labeller, " or ".join(LABELLERS)),
    "where": (_column_and_value, "a column and a value, such as party=Labour"),
    "language": (_language, " or ".join(FOLDERS)),
    "topic": (lambda text: _within(int(text), 2**31), "a topic's number"),
}
