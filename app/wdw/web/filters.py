"""The filters as the pages show them: as fields, as chips that can be dismissed, and with their mistakes."""

from dataclasses import dataclass

from starlette.datastructures import QueryParams

from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, Selection, select
from wdw_core.store.queries.terms import NAME, Term
from wdw_core.text.named import Named

FIELDS = {
    "name": ("Name", ""),
    "verb": ("Verb", ""),
    "action": ("Seen doing", ""),
    "caption": ("Caption has", "world cup"),
    "looks": ("Looks like", "holding an umbrella"),
    "pictured_with": ("Pictured with", ""),
    "captioned_with": ("Captioned with", ""),
    "outlet": ("Outlet", ""),
    "since": ("Since", "2003-04"),
    "until": ("Until", "2003-04-17"),
    "min_confidence": ("Least confidence", "0.8"),
    "topic": ("Topic", ""),
    "face_group": ("Face group", ""),
    "where": ("Your own column", "party=Labour"),
    "language": ("Language", "de"),
    "credit": ("Credit", ""),
    "rights": ("Rights", ""),
    "source": ("Source", ""),
}
"""The label and an example of each text field that the search form always has."""
LABELS = {field: label for field, (label, _) in FIELDS.items()}
LABELS |= {"text": "Words", "labelled_by": "Labelled by", "exact_name": "Exact name", "name_id": "Person"}


@dataclass(frozen=True)
class Chip:
    """One value of a filter in force."""

    field: str
    value: str
    shown: str
    others: list[str]
    """The field's values once the chip is dismissed."""


def chips_of(selection: Selection) -> list[Chip]:
    typed = selection.filter.typed()
    meant = {(term.role, term.typed): term.values[0] for term in terms_on_chips(selection)}
    if "name_id" in typed:
        meant |= {("name_id", person.name_id): str(person) for person in selection.people()}
    return [
        Chip(field, value, meant.get((field, value), value), [other for other in values if other != value])
        for field, values in typed.items()
        for value in values
    ]


def terms_on_chips(selection: Selection) -> list[Term]:
    """A field that has one meaning shows it on its chip, and needs no other explanation."""
    return [term for term in selection.meaning.options if len(term.values) == 1]


def narrowed(selection: Selection, term: Term, person: Named) -> dict[str, list[str]]:
    """The change of fields after which the term means only this one of its people."""
    typed = selection.filter.typed()
    if term.role == NAME:
        return {"name_id": [person.name_id]}
    is_option = term in selection.meaning.options
    if not is_option and term.role not in typed:
        return {term.role: [person.with_id]}
    # A further value of the field would widen the search, so the words themselves give way.
    fields = [term.role] if is_option else typed.keys() & {"text", "looks"}
    return {field: [text.replace(term.typed, person.with_id) for text in typed[field]] for field in fields}


def mistakes_in(catalog: Catalog, typed: QueryParams) -> dict[str, str]:
    """Tries each field alone, and returns the message of each that is refused."""
    mistakes = {}
    for field in LABELS.keys() & typed.keys():
        try:
            select(catalog, Filter.parse({field: typed.getlist(field)}))
        except WdwError as error:
            message = str(error).removeprefix(f"{field.replace('_', ' ')}: ")
            mistakes[field] = message[0].upper() + message[1:]
    return mistakes
