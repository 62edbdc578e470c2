"""Parses the dates of manifests."""

import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime

from wdw_core.sources.manifests.columns import DATE_ORDERS

_YEAR_FIRST = re.compile(r"(\d{4})[-/.:](\d\d?)[-/.:](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)")
_COMPACT = re.compile(r"((?:18|19|20)\d\d)(\d\d)(\d\d)(T.*|\d{6})?$")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3})?(\.\d+)?$")
_LONGEST = 100


def read_day(value: object, order: Callable[[], str | None]) -> date:
    """Returns the day, with no change of time zone. Calls `order` only for dates such as 01/02/2024."""
    text = str(value).strip()[:_LONGEST]
    if parts := _YEAR_FIRST.match(text) or _COMPACT.match(text):
        return date(*map(int, parts.groups()[:3]))
    if parts := _UNIX_TIME.match(text):
        return datetime.fromtimestamp(int(parts[1]), UTC).date()
    if parts := _YEAR_LAST.match(text):
        first, second = int(parts[1]), int(parts[2])
        settled = order() or _order_shown_by(text)
        if not settled and first != second:
            raise ValueError(
                "the day or the month may come first; add --column dates=day-first or month-first"
            )
        day, month = (first, second) if settled == DATE_ORDERS[0] else (second, first)
        year = int(parts[3]) if len(parts[3]) == 4 else datetime.strptime(parts[3], "%y").year
        return date(year, month, day)
    return _day_in_words(text)


def order_of(values: Iterable[object]) -> str | None:
    """The order that a column's values show, unless they show none or both."""
    shown = {_order_shown_by(str(value).strip()) for value in values} - {None}
    return shown.pop() if len(shown) == 1 else None


def _order_shown_by(text: str) -> str | None:
    parts = _YEAR_LAST.match(text)
    if not parts or (int(parts[1]) > 12) == (int(parts[2]) > 12):
        return None
    return DATE_ORDERS[int(parts[2]) > 12]


def _day_in_words(text: str) -> date:
    from dateutil import parser

    if re.search("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", text, re.I):
        with suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
            # Missing parts come from the default, so an incomplete date gives two different days.
            days = {parser.parse(text, default=datetime(2000 + n, n, n)).date() for n in (1, 3)}
            if len(days) == 1:
                return days.pop()
    raise ValueError("write dates as 2024-12-31")
