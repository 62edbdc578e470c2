"""Phrases that the commands and the gallery share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wdw_core.store.queries.meaning import Term

ROLES = {"name": "Name", "verb": "Verb", "pictured_with": "Pictured with", "captioned_with": "Captioned with"}
MOST_LISTED = 6


def plural(number: int, noun: str, nouns: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def describe(term: "Term") -> str:
    if not term.values:
        return f"No {'verb' if term.role == 'verb' else 'name'} matches “{term.typed}”."
    rest = len(term.values) - MOST_LISTED
    more = f" and {rest:,} more" if rest > 0 else ""
    return f"{ROLES[term.role]}: {', '.join(term.values[:MOST_LISTED])}{more}"
