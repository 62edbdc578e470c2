"""Lists the faces that forgetting a person erases, and takes the caller's answer on the unsure ones."""

from collections.abc import Sequence

import pyarrow as pa

from wdw.api.reports import Forgetting
from wdw_core.corrections.forgetting.found import Finding, FoundPerson
from wdw_core.errors import WdwError
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import BOX, Row, box_of

_FACES = pa.schema(
    [
        *((name, pa.string()) for name in ("photo_id", "file_name")),
        *((name, pa.float64()) for name in BOX),
        *((name, pa.bool_()) for name in ("unsure", "erased")),
    ]
)


def answered(person: FoundPerson, theirs: Sequence[Row] | None) -> FoundPerson:
    """Takes these of the unsure faces as the person's, and the others as not. None keeps the guesses."""
    if theirs is None:
        return person
    places = {(row.get("photo_id"), box_of(dict.fromkeys(BOX) | row)) for row in theirs}
    if not places <= {(face.photo_id, face.box) for face in person.faces if person.faces[face]}:
        raise WdwError("`theirs` takes rows of the `unsure` table that a dry run returns.")
    return person.with_answer([face for face in person.unsure if (face.photo_id, face.box) in places])


def report_on(
    workspace: Workspace, name: str, person: FoundPerson | None, theirs: Sequence[Row] | None = None
) -> Forgetting:
    if person is None:
        return Forgetting(name, [], _FACES.empty_table(), _FACES.empty_table(), [])
    documents = workspace.documents.rows("photo_id", {face.photo_id for face in person.faces})
    file_names, unsure = {row["photo_id"]: row["file_name"] for row in documents}, set(person.unsure)
    rows = [
        {"photo_id": face.photo_id, "file_name": file_names.get(face.photo_id)}
        | dict(zip(BOX, face.box, strict=True))
        | {"unsure": face in unsure, "erased": finding >= Finding.PROBABLY}
        for face, finding in answered(person, theirs).faces.items()
    ]
    faces = pa.Table.from_pylist(rows, _FACES)
    erased, doubtful = (faces.filter(faces[column]) for column in ("erased", "unsure"))
    return Forgetting(person.name, person.spellings, erased, doubtful, person.doubles)
