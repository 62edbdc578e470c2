"""The day on which a caption says that its photo was taken."""

import datetime
import re
from contextlib import suppress

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NUMBERS = {form: number for number, name in enumerate(MONTHS, 1) for form in (name, name[:3])} | {"sept": 9}
MONTH_WORDS = frozenset(_NUMBERS)
MONTH = rf"(?i:{'|'.join(sorted(_NUMBERS, reverse=True))})\b"

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:18|19|20)\d\d)\b"
# 03/04/2020 is left out: it is March to some agencies and April to others.
_FORMS = (
    re.compile(rf"\b(?P<month>{MONTH})[., ]{{1,3}}{_DAY}[, ]{{1,3}}{_YEAR}"),
    re.compile(rf"\b{_DAY}[ -](?:of )?(?P<month>{MONTH})[., -]{{1,3}}{_YEAR}"),
    re.compile(rf"\b{_YEAR}-(?P<month>\d\d)-{_DAY}\b"),
)


def date_taken(caption: str) -> datetime.date | None:
    """The caption's full date, unless it has several that differ."""
    dates = set()
    for match in (match for form in _FORMS for match in form.finditer(caption)):
        month = _NUMBERS.get(match["month"].casefold()) or match["month"]
        with suppress(ValueError):  # February 30
            dates.add(datetime.date(int(match["year"]), int(month), int(match["day"])))
    return dates.pop() if len(dates) == 1 else None
