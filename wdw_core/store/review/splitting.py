"""Finds the corrections that part two people whom the result takes for one."""

import uuid
from collections.abc import Sequence

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction
from wdw_core.errors import WdwError
from wdw_core.ingest.photos import check_one_photo
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.stored_model import StoredModel
from wdw_core.store.review.requests import annotations_of_files
from wdw_core.store.review.typed_words import TypedWords
from wdw_core.text.named import Named
from wdw_core.text.spellings import mention_key
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of


def new_name_id() -> str:
    return uuid.uuid4().hex


def split_by_photos(workspace: Workspace, typed: str, file_names: Sequence[str]) -> list[Correction]:
    """Gives the person's face in each of these photos to a new person of the same name."""
    person, name_id, faces = TypedWords(workspace).known_person(typed), new_name_id(), set()
    for file_name, rows in annotations_of_files(workspace, file_names).items():
        check_one_photo(file_name, rows)
        if not (theirs := [row for row in rows if row["name_id"] == person.name_id]):
            raise WdwError(f"No photo called {file_name!r} has a face of {person}.")
        faces |= {(row["photo_id"], box_of(row)) for row in theirs}
    return [Correction(Action.NAME, photo, box, person.name, name_id=name_id) for photo, box in sorted(faces)]


def split_by_spelling(workspace: Workspace, typed: str, typed_other: str | None) -> Correction:
    """Makes one of the person's spellings a person of its own: `typed_other`, or else `typed`."""
    person, model = TypedWords(workspace).known_person(typed), StoredModel(workspace.result.model_folder)
    pairs = workspace.result.pairs.rows("name_id", [person.name_id], ["mention"])
    known = model.mentions({mention_key(pair["mention"]) for pair in pairs})
    spellings = {key: row["mention"] for key, row in known.items()}
    listed = f"Captions call {person}: {'; '.join(sorted(spellings.values()))}."
    decisions = Decisions.read(workspace, for_faces=False)
    if typed_other and mention_key(typed_other) not in spellings:
        if split := _split_of_merged_name(decisions, model, person, typed_other):
            return split
        raise WdwError(f"{typed_other!r} is not one of their spellings. {listed}")
    # The spelling that has the person's id stays, and another one leaves.
    leaving = [key for key, row in known.items() if row["mention_id"] != person.name_id]
    named = [key for key in map(mention_key, filter(None, (typed_other, typed))) if key in leaving]
    if len(spellings) < 2:
        raise WdwError(f"{person} has one spelling. To part two people of that name, give one's photos.")
    if not named and len(leaving) > 1:
        raise WdwError(f"Say which spelling is somebody else. {listed}")
    row = known[key := (named or leaving)[0]]
    others = [other for other in known.values() if row["mention_id"] != other["name_id"] and other is not row]
    _check_roster(decisions, person, key, [other["key"] for other in others])
    return Correction(
        Action.SPLIT,
        name=row["mention"],
        name_id=_merged_namesake(decisions, model, person, row) or row["mention_id"],
        into=person.name,
        into_id=person.name_id,
        mentions=tuple(sorted(other["mention"] for other in others)),
    )


def _split_of_merged_name(
    decisions: Decisions, model: StoredModel, person: Named, typed: str
) -> Correction | None:
    """Parts somebody who was merged into the person under a name that only corrections gave them."""
    final_id = CorrectedNames(decisions, model).final_id
    for merge in reversed(decisions.merges):
        is_meant = merge.into_id and mention_key(str(merge.name)) == mention_key(typed)
        if is_meant and final_id(str(merge.name_id)) == person.name_id != merge.name_id:
            return Correction(
                Action.SPLIT,
                name=merge.name,
                name_id=merge.name_id,
                into=person.name,
                into_id=person.name_id,
                mentions=(person.name,),
            )
    return None


def _merged_namesake(decisions: Decisions, model: StoredModel, person: Named, mention: Row) -> str | None:
    """The id of the namesake who was merged into the person, if the mention usually means somebody else."""
    final_id = CorrectedNames(decisions, model).final_id
    if final_id(mention["name_id"]) == person.name_id:
        return None
    bearers = {name_id for _, (_, name_id) in model.namesakes_of([mention["key"]])} - {person.name_id}
    return min((name_id for name_id in bearers if final_id(name_id) == person.name_id), default=None)


def _check_roster(decisions: Decisions, person: Named, key: int, others: list[int]) -> None:
    rows = decisions.roster.row_of_key
    if key in rows and rows[key] in map(rows.get, [mention_key(person.name), *others]):
        raise WdwError(f"The roster has this spelling in the row of {person}. Take it out there.")
