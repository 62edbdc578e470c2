"""The log of corrections. Each call adds a file, and small files are merged now and then."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.text.typed import LONGEST_TEXT, is_short_line
from wdw_core.vision.persons import Box
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import dataset, stamp_of

_STEP = timedelta(microseconds=1)
"""The time between the corrections of one batch. Batches are further apart."""


class Action(StrEnum):
    NAME = "name"
    NOBODY = "nobody"
    NOT_NAME = "not_name"
    VERB = "verb"
    SEEN = "action"
    """Says what the person is seen doing. The correction's `verb` holds it."""
    MERGE = "merge"
    SPLIT = "split"
    UNDO = "undo"


_NEEDS = {
    Action.NAME: ("photo_id", "box", "name"),
    Action.NOBODY: ("photo_id", "box"),
    Action.NOT_NAME: ("photo_id", "box", "name"),
    Action.VERB: ("photo_id", "box"),
    Action.SEEN: ("photo_id", "box"),
    Action.MERGE: ("name", "into"),
    Action.SPLIT: ("name", "name_id", "into", "into_id"),
    Action.UNDO: ("undoes",),
}


@dataclass(frozen=True)
class Correction:
    action: Action
    photo_id: str | None = None
    box: Box | None = None
    name: str | None = None
    verb: str | None = None
    into: str | None = None
    """The person that a merge joins `name` to, or that a split parts it from."""
    undoes: str | None = None
    # The rest is filled in when the correction is stored.
    name_id: str | None = None
    """For a face, only if several people have the name. If it is split later, the face decides."""
    into_id: str | None = None
    namesake_ids: tuple[str, ...] = ()
    """For a merge, the other people who had one of its spellings. It never passes to them."""
    picture: str | None = None
    mentions: tuple[str, ...] = ()
    """How the photo's captions write `name`, where they do. For a split, the spellings that it leaves."""
    companions: tuple[str, ...] = ()
    """The names and mentions of the photo's other faces. For a merge, `into` if the two appear together."""
    correction_id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    author: str = ""


def history(workspace: Workspace) -> list[Correction]:
    """The whole log, oldest first."""
    while True:
        parts = workspace.corrections.files()
        try:
            return list(_read(tuple(parts), tuple(map(stamp_of, parts))))
        except FileNotFoundError:
            if workspace.corrections.files() == parts:  # Otherwise `record` has just merged them.
                raise


@lru_cache(maxsize=1)
def _read(parts: tuple[Path, ...], stamps: tuple[str, ...]) -> list[Correction]:
    """One correction asks for the log several times. The stamps tell the cache when a file has changed."""
    rows = {
        row["correction_id"]: row for row in dataset([*parts], schemas.CORRECTIONS).to_table().to_pylist()
    }
    for row in rows.values():
        row |= {"action": Action(row["action"]), "box": row["box"] and tuple(row["box"])}
        row |= {key: tuple(row[key] or ()) for key in ("mentions", "companions", "namesake_ids")}
    corrections = (Correction(**row) for row in rows.values())
    return sorted(corrections, key=lambda correction: (correction.time, correction.correction_id))


def in_force(history: Sequence[Correction]) -> list[Correction]:
    undone = {correction.undoes for correction in history}
    return [entry for entry in history if entry.action != Action.UNDO and entry.correction_id not in undone]


def batches_in_force(history: Sequence[Correction]) -> dict[str, list[Correction]]:
    """For each id in the log, the corrections in force that the same call of `record` stored."""
    standing = {correction.correction_id for correction in in_force(history)}
    batches: dict[str, list[Correction]] = {}
    batch: list[Correction] = []
    for number, entry in enumerate(history):
        if number and entry.time - history[number - 1].time > _STEP:
            batch = []
        if entry.correction_id in standing:
            batch.append(entry)
        batches[entry.correction_id] = batch
    return batches


def record(workspace: Workspace, changes: Sequence[Correction], author: str) -> list[Correction]:
    """Appends all the changes to the log, or none if one is invalid."""
    earlier = history(workspace)
    standing = {correction.correction_id for correction in in_force(earlier)}
    for change in changes:
        _check(change, standing)
    # Their order must hold even if the clock was set back.
    now = max([datetime.now(UTC), *(correction.time + _STEP for correction in earlier[-1:])])
    corrections = [
        replace(change, time=now + number * _STEP, author=author) for number, change in enumerate(changes, 1)
    ]
    with workspace.publishing:
        workspace.corrections.append([vars(correction) for correction in corrections])
        workspace.corrections.compact()
    return corrections


def check_texts(change: Correction) -> None:
    for text in filter(None, (change.name, change.verb, change.into)):
        if not is_short_line(text):
            raise WdwError(f"A name or verb is one line of at most {LONGEST_TEXT} characters: {text[:40]!r}")


def _check(change: Correction, standing: set[str]) -> None:
    for needed in _NEEDS[change.action]:
        if not str(getattr(change, needed) or "").strip():
            raise WdwError(f"A correction of the kind '{change.action}' needs its {needed}.")
    if change.action == Action.UNDO and change.undoes not in standing:
        raise WdwError(f"There is no correction {change.undoes!r} to undo.")
    if change.action == Action.MERGE and (change.name, change.name_id) == (change.into, change.into_id):
        raise WdwError(f"{change.name!r} cannot be merged into itself.")
