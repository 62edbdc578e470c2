"""The day on which a caption says that its photo was taken."""

import datetime
import re
from contextlib import suppress
from functools import cache

from wdw_core.captions.lexicon import meanings

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_YEAR = r"(?P<year>(?:18|19|20)\d\d)\b"


def month_pattern(language: str = "en") -> str:
    return rf"(?i:{'|'.join(sorted(meanings('months', language), reverse=True))})\b"


def date_taken(caption: str, language: str = "en") -> datetime.date | None:
    """The caption's full date, unless it has several that differ."""
    dates = set()
    for match in (match for form in _forms(language) for match in form.finditer(caption)):
        month = meanings("months", language).get(match["month"].lower(), match["month"])
        with suppress(ValueError):  # February 30
            dates.add(datetime.date(int(match["year"]), int(month), int(match["day"])))
    return dates.pop() if len(dates) == 1 else None


@cache
def _forms(language: str) -> list[re.Pattern[str]]:
    month = rf"(?P<month>{month_pattern(language)})"
    forms = [
        rf"\b{month}[., ]{{1,3}}{_DAY}[, ]{{1,3}}{_YEAR}",
        rf"\b{_DAY}(?:\. ?|[ -])(?:of |de )?{month}[., -]{{1,3}}(?:del? )?{_YEAR}",
        rf"\b{_YEAR}-(?P<month>\d\d)-{_DAY}\b",
    ]
    if language != "en":  # In English, 03/04/2020 is March to some agencies and April to others.
        forms.append(rf"\b{_DAY}[./](?P<month>\d\d?)[./]{_YEAR}")
    return list(map(re.compile, forms))
