"""Finds the face that a row means."""

from dataclasses import replace

from wdw_core.corrections.log import Correction
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.hits import documents_of
from wdw_core.store.review.requests import Request, changes_for
from wdw_core.workspace.rows import BOX, Row, box_of, overlapping


def changes_to(catalog: Catalog, row: Row, request: Request) -> list[Correction]:
    """Returns what the request does to the row's face. The row may come from an earlier result."""
    person = row.get("person")
    if row.get("photo_id") and has_box(row):  # A run may have numbered the persons anew.
        persons = next(iter(documents_of(catalog, row["photo_id"]).values()), [])
        if (place := overlapping(box_of(row), [box_of(other) for other in persons])) is None:
            raise WdwError(f"This face of {title_of(row)} is not in the workspace's result.")
        person = persons[place]["person"]
    if person is None:
        raise WdwError(f"Say which person of {title_of(row)} is meant; 0 is the leftmost.")
    changes = changes_for(catalog.workspace, [replace(request, file_name=_key(row), person=int(person))])
    is_namesake = changes[0].name_id and row.get("name_id") not in (None, changes[0].name_id)
    if (request.confirm or request.not_this_person) and (
        is_namesake or row.get("name") not in (None, changes[0].name)
    ):
        now = "a namesake" if is_namesake else changes[0].name or "nobody"
        raise WdwError(
            f"The row says {row['name']}, but this face is now {now}. Search again, or give a name."
        )
    return changes


def has_box(row: Row) -> bool:
    return all(row.get(side) is not None for side in BOX)


def _key(row: Row) -> str:
    if not (key := row.get("photo_id") or row.get("file_name")):
        raise WdwError("The row needs a photo_id or a file_name.")
    return key


def title_of(row: Row) -> str:
    return row.get("file_name") or _key(row)
