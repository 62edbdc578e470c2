"""Phrases that the commands and the gallery share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from wdw_core.text.named import Named

if TYPE_CHECKING:
    from wdw_core.store.queries.meaning import Term

ROLES = {"name": "Name", "verb": "Verb", "pictured_with": "Pictured with", "captioned_with": "Captioned with"}
MOST_LISTED = 6
ACTIONS_OFFER = (
    "`wdw run --actions` sees many more, and lets you search by looks. "
    "It fetches 1.5 GB, and takes 0.1 to 0.3 s of a core for each photo"
)


def plural(number: int, noun: str, nouns: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def names_in(correction: Mapping[str, Any]) -> tuple[str, str]:
    """A correction's `name` and `into`, each with its id where the spelling does not say who is meant."""
    name, into = (correction[key] or "" for key in ("name", "into"))
    shows_ids = into in ("", name)
    return (
        str(Named(name, correction["name_id"], shows_ids and bool(correction["name_id"]))),
        str(Named(into, correction["into_id"], shows_ids and bool(correction["into_id"]))),
    )


def describe(term: "Term") -> str:
    if not term.values:
        return f"No {'verb' if term.role == 'verb' else 'name'} matches “{term.typed}”."
    rest = len(term.values) - MOST_LISTED
    more = f" and {rest:,} more" if rest > 0 else ""
    return f"{ROLES[term.role]}: {', '.join(term.values[:MOST_LISTED])}{more}"
