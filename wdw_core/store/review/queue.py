"""The faces that wait for a reviewer, the most doubtful first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.stored_model import StoredModel
from wdw_core.store.queries import Catalog, Filter, Selection
from wdw_core.store.queries.hits import IS_REVIEWED, ORDERS
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import among

_DIGITS = 10
_WAITING = f"FROM hits WHERE person NOTNULL AND NOT ({IS_REVIEWED})"
_FIRST = f"{ORDERS['review']}, photo_id, person, document_id LIMIT 1"


def face_key(row: Row) -> str:
    """The start of the photo's id, a hyphen and the person. It is short, since addresses hold many."""
    return f"{row['photo_id'][:_DIGITS]}-{row['person']}"


@dataclass(frozen=True)
class ReviewQueue:
    """Every decision changes the order, so the queue keeps no position: only the faces passed over."""

    selection: Selection
    passed: Sequence[str]
    """Each is a `face_key`."""

    def first(self) -> Row | None:
        """The next face's `photo_id`, `document_id` and `person`."""
        query = f"SELECT photo_id, document_id, person {_WAITING} AND NOT {self._is_passed} ORDER BY {_FIRST}"
        return next(iter(self.selection.rows(query, passed=self.passed)), None)

    def find(self, photo: str, person: int, document_id: str | None) -> Row | None:
        """Like `first`, for any face of the result. The start of the photo's id will do."""
        rows = self.selection.rows(
            f"""SELECT photo_id, document_id, person FROM annotations seen
                WHERE photo_id >= $photo AND photo_id < $photo || 'g'
                ORDER BY person <> $person, document_id IS DISTINCT FROM $document,
                    ({self.selection.condition}) IS NOT TRUE, {_FIRST}""",
            photo=photo,
            person=person,
            document=document_id,
        )
        return next(iter(rows), None)

    def sizes(self) -> Row:
        """How many faces are `waiting`, and how many of those have been `passed` over."""
        faces = "count(DISTINCT hash(photo_id, person))"
        query = f"SELECT {faces} AS waiting, {faces} FILTER ({self._is_passed}) AS passed {_WAITING}"
        return self.selection.rows(query, passed=self.passed)[0]

    @property
    def _is_passed(self) -> str:
        return among(f"photo_id[:{_DIGITS}] || '-' || person", "passed") if self.passed else "false"


def following_merges(catalog: Catalog, wanted: Filter) -> Filter:
    """The filter for the same people, whomever they have been merged into."""
    given = wanted.given()
    if not given.keys() & {"name_id", "exact_name"}:
        return wanted
    decisions = Decisions.read(catalog.workspace, for_faces=False)
    final_id = CorrectedNames(decisions, StoredModel(catalog.result.model_folder)).final_id
    names = given.get("exact_name", [])
    for merge in decisions.merges:
        names += [merge.into] * (merge.name in names)
    ids = list(map(final_id, given.get("name_id", [])))
    return replace(wanted, name_id=ids or None, exact_name=names or None)
