"""Phrases that the commands and the gallery share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from wdw_core.text.named import Named
from wdw_core.vision.options import ACTIONS_COST

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection
    from wdw_core.store.queries.terms import Term

ROLES = {
    "name": "Name",
    "verb": "Verb",
    "action": "Action",
    "doing": "Verb or action",
    "pictured_with": "Pictured with",
    "captioned_with": "Captioned with",
}
CHANGES = {
    "new_photo": ("new photo",),
    "removed_photo": ("removed photo",),
    "new_person": ("new person", "new people"),
    "gone_person": ("person no longer named", "people no longer named"),
    "respelt_person": ("person spelt anew", "people spelt anew"),
    "changed_name": ("face with a changed name", "faces with a changed name"),
}
MOST_LISTED = 6
ACTIONS_OFFER = (
    f"`wdw run --actions SOURCE` sees about 60 actions, and lets you search by looks. {ACTIONS_COST}"
)
_UNMATCHED = {
    "verb": "No verb matches “{}”.",
    "action": "No action matches “{}”.",
    "unknown": "No name matches “{}”, nor does a verb or a caption.",
    "stranger": "No name matches “{}”, and looks identify nobody. For a thing, put “a” or “the” first.",
    "negation": "A search cannot exclude anything, so “{}” matches nobody.",
}
_UNUSED = {
    "title": "Read as a title, and not searched for: {}",
    "left_out": "Left out, as no caption of these has it: {}",
}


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


def describe(term: "Term", has_vectors: bool = False) -> str:
    if not term.values:
        return _UNMATCHED.get(term.role, "No name matches “{}”.").format(term.typed)
    if term.role == "left_out" and has_vectors:
        return f"Only sets the order, as no caption or photo of these plainly has it: {term.typed}"
    if term.role in _UNUSED:
        return _UNUSED[term.role].format(term.typed)
    if term.role == "looks":
        return f"Looks like: {term.typed}"
    if term.role not in ROLES:
        or_looks = f"; or looks like: {term.values[0]}" * (term.role == "description" and has_vectors)
        return f"In the caption: {term.typed}{or_looks}"
    rest = len(term.values) - MOST_LISTED
    more = f" and {rest:,} more" if rest > 0 else ""
    or_words = f"; or in the caption: {term.in_caption}" if term.in_caption else ""
    return f"{ROLES[term.role]}: {', '.join(term.values[:MOST_LISTED])}{more}{or_words}"


def advice(selection: "Selection", size: int) -> str | None:
    """What else could find the photos, if the search found none, left words out, or only ranked."""
    roles = {term.role for term in selection.meaning.terms}
    if not selection.catalog.has_vectors:
        is_complete = size and "left_out" not in roles
        return None if is_complete else f"Only captions and poses were searched. {ACTIONS_OFFER}."
    if not size and roles & {"unknown", "doing", "action"}:
        return "The filter `--looks` takes any description of a photo, and lists the nearest."
    if size and selection.ranking and not selection.rows("SELECT 1 FROM hits LIMIT 1"):
        return "Nobody plainly fits, so these are only the nearest. A count or an export would be empty."
    return None


def changes_line(counts: Mapping[str, int]) -> str:
    return ", ".join(plural(count, *CHANGES[change]) for change, count in counts.items()) or "no changes"


def error_rate_line(rate: Mapping[str, Any]) -> str:
    if not rate["checked"]:
        return "no name has been found right or wrong yet"
    unsure = f"; {rate['unsure']:,} unsure, and not counted" * bool(rate["unsure"])
    return (
        f"{rate['error_rate']:.1%} (95% interval {rate['low']:.1%} to {rate['high']:.1%}): "
        f"{rate['wrong']:,} wrong of {rate['checked']:,} checked{unsure}"
    )
