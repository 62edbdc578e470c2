"""Finds out whether a face has changed since a page showed it, and who changed it."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Self

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction
from wdw_core.errors import WdwError
from wdw_core.text.spellings import fold, may_be_one
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of, overlapping

DAMAGED = "This address or form is damaged. Load the page again."


@dataclass(frozen=True)
class FaceAsShown:
    """A face as a page showed it. The page's forms send this back with the reviewer's decision."""

    document_id: str
    name: str
    verb: str
    labelled_by: str
    log_time: str
    """The time of the workspace's newest correction when the page was made."""
    name_id: str = ""
    given_name: str = ""
    """The name that the decision gives to the face. The server adds it."""

    @classmethod
    def of(cls, row: Row, log: Sequence[Correction]) -> Self:
        return cls(row["document_id"], *_label(row), _time(log[-1]) if log else "", row["name_id"] or "")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(*map(str, json.loads(text)))
        except (ValueError, TypeError, RecursionError):
            raise WdwError(DAMAGED) from None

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


class ChangeFinder:
    """Checks any number of faces against one state of the log."""

    def __init__(self, workspace: Workspace, log: Sequence[Correction]) -> None:
        self._workspace, self._log = workspace, log
        self._by_id = {entry.correction_id: entry for entry in log}

    @cached_property
    def _decisions(self) -> Decisions:
        return Decisions.read(self._workspace)

    def staleness(self, shown: FaceAsShown, row: Row, persons: Sequence[Row]) -> Staleness | None:
        """Returns None if the face `row`, one of a document's `persons`, is still as it was seen."""
        is_relabelled = _label(row) != (shown.name, shown.verb, shown.labelled_by)
        is_relabelled |= (row["name_id"] or "") != shown.name_id
        causes = self._causes(shown, row, persons)
        if not is_relabelled:
            causes = [cause for cause in causes if cause.is_of_this_face or cause.is_contested]
        return Staleness(shown, row, causes) if is_relabelled or causes else None

    def _causes(self, shown: FaceAsShown, row: Row, persons: Sequence[Row]) -> list[Cause]:
        """Returns the newer corrections of this face, and those that merged its name or moved it."""
        if not (newer := self._log[bisect_right(self._log, shown.log_time, key=_time) :]):
            return []
        # A correction may have been made on another file of the same picture.
        applied = self._decisions.by_photo.get(row["photo_id"], [])
        photo_ids = {row["photo_id"], *(entry.photo_id for entry in applied)}
        boxes, place = [box_of(person) for person in persons], persons.index(row)
        names, causes = {fold(name) for name in (shown.name, row["name"]) if name}, []
        for entry in newer:
            said = self._by_id.get(entry.undoes or "", entry)
            if said.photo_id not in photo_ids and said.action not in (Action.MERGE, Action.SPLIT):
                continue
            is_of_this_face = bool(said.box and overlapping(said.box, boxes) == place)
            is_of_its_name = any(fold(name) in names for name in (said.name, said.into) if name)
            is_naming = said in applied and said.action == Action.NAME
            is_contested = bool(
                is_naming and shown.given_name and may_be_one(shown.given_name, str(said.name))
            )
            if is_of_this_face or is_contested or is_of_its_name:
                causes.append(Cause(said, None if said is entry else entry, is_of_this_face, is_contested))
        return causes


def _label(row: Row) -> tuple[str, str, str]:
    """Returns what a reviewer judges. The confidence is left out, because every run changes it a little."""
    return row["name"] or "", row["verb"] or "", row["labelled_by"]


def _time(correction: Correction) -> str:
    """Returns the time as a string that sorts as the log does."""
    return correction.time.isoformat(timespec="microseconds")
