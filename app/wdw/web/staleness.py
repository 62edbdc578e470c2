"""Finds out whether a face has changed since a page showed it, and who changed it."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction
from wdw_core.errors import WdwError
from wdw_core.text.spellings import fold, may_be_one
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of, overlapping


@dataclass(frozen=True)
class FaceAsShown:
    """A face as a page showed it. The page's forms send this back with the reviewer's decision."""

    document_id: str
    name: str
    verb: str
    labelled_by: str
    log_time: str
    """The time of the workspace's newest correction when the page was made."""
    given_name: str = ""
    """The name that the decision gives to the face. The server adds it."""

    @classmethod
    def of(cls, row: Row, log: Sequence[Correction]) -> Self:
        return cls(row["document_id"], *_label(row), _time(log[-1]) if log else "")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(*map(str, json.loads(text)))
        except (ValueError, TypeError, RecursionError):
            raise WdwError("This address or form is damaged. Go back and load the page again.") from None

    def __str__(self) -> str:
        return json.dumps(astuple(self), separators=(",", ":"))


@dataclass(frozen=True)
class Cause:
    correction: Correction
    """The correction that was made or, if there is an `undo`, taken back."""
    undo: Correction | None
    is_of_this_face: bool
    is_contested: bool
    """Whether it named another face with the name that the decision would take for this one."""


@dataclass(frozen=True)
class Staleness:
    """How a face has changed. If no correction is among the causes, a run changed it."""

    shown: FaceAsShown
    row: Row
    causes: list[Cause]


def staleness(
    workspace: Workspace, log: Sequence[Correction], shown: FaceAsShown, row: Row, persons: Sequence[Row]
) -> Staleness | None:
    """Returns None if the face `row`, one of a document's `persons`, is still as it was seen."""
    is_relabelled = _label(row) != (shown.name, shown.verb, shown.labelled_by)
    causes = _causes(workspace, log, shown, row, persons)
    if not is_relabelled:
        causes = [cause for cause in causes if cause.is_of_this_face or cause.is_contested]
    return Staleness(shown, row, causes) if is_relabelled or causes else None


def _causes(
    workspace: Workspace, log: Sequence[Correction], shown: FaceAsShown, row: Row, persons: Sequence[Row]
) -> list[Cause]:
    """Returns the newer corrections of this face, and those that merged its name or gave it to another."""
    if not (newer := [entry for entry in log if _time(entry) > shown.log_time]):
        return []
    # A correction may have been made on another file of the same picture.
    applied = Decisions.read(workspace).by_photo.get(row["photo_id"], [])
    photo_ids = {row["photo_id"], *(entry.photo_id for entry in applied)}
    by_id, boxes = {entry.correction_id: entry for entry in log}, [box_of(person) for person in persons]
    names, causes = {fold(name) for name in (shown.name, row["name"]) if name}, []
    for entry in newer:
        said = by_id.get(entry.undoes or "", entry)
        is_here = said.photo_id in photo_ids
        is_of_this_face = bool(is_here and said.box and overlapping(said.box, boxes) == persons.index(row))
        is_of_its_name = any(fold(name) in names for name in (said.name, said.into) if name)
        is_naming = said in applied and said.action == Action.NAME
        is_contested = bool(is_naming and shown.given_name and may_be_one(shown.given_name, str(said.name)))
        if is_of_this_face or is_contested or (is_of_its_name and (is_here or said.action == Action.MERGE)):
            causes.append(Cause(said, None if said is entry else entry, is_of_this_face, is_contested))
    return causes


def _label(row: Row) -> tuple[str, str, str]:
    """Returns what a reviewer judges. The confidence is left out, because every run changes it a little."""
    return row["name"] or "", row["verb"] or "", row["labelled_by"]


def _time(correction: Correction) -> str:
    """Returns the time as a string that sorts as the log does."""
    return correction.time.isoformat(timespec="microseconds")
