"""Corrections as people type them, one at a time or in a table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction, batches_in_force, history, in_force
from wdw_core.errors import WdwError
from wdw_core.ingest.photos import check_one_photo
from wdw_core.sources.manifests.columns import column_key
from wdw_core.sources.manifests.records import as_file, place_in, read_records
from wdw_core.text.safe import valid_utf8
from wdw_core.text.typed import is_no_value, is_nobody
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of, overlapping
from wdw_core.workspace.sql import column_of, parquet, reader

_WITH_FILE_NAMES = """
SELECT photo_id FROM {} WHERE file_name IN (FROM names) OR string_split(file_name, '/')[-1] IN (FROM names)
"""
_PHOTO_ID = re.compile("[0-9a-f]{32}")
_ACTIONS = {"": None, "confirm": "confirm", "nobody": "nobody", "notthisperson": "not_this_person"}


@dataclass(frozen=True)
class Request:
    """A correction as a user gives it, by file name and person."""

    file_name: str
    person: int
    name: str | None = None
    nobody: bool = False
    confirm: bool = False
    not_this_person: bool = False
    verb: str | None = None
    """Empty for no verb, None to leave it."""
    place: str = ""
    """Where it was read, for messages."""
    action: str | None = None
    """What they are seen doing. Empty for nothing, None to leave it."""


def read_requests(path: Path) -> list[Request]:
    """Reads a table of file_name, person, and any of name, verb, seen and action. Blank rows are left out."""
    requests = []
    file = as_file(path)
    for number, record in read_records(file, {"filename", "person"}):
        place = f"{place_in(file, number)}: "
        if isinstance(record, str):
            raise WdwError(place + record)
        cells = {
            column_key(column): "" if cell is None else str(cell).strip() for column, cell in record.items()
        }
        if any(valid_utf8(cell) != cell for cell in cells.values()):
            raise WdwError(f"{place}it is not UTF-8 text; save the table as UTF-8 or as .xlsx")
        action, person = column_key(cells.get("action", "")), cells.get("person", "").removesuffix(".0")
        action = "" if is_no_value(cells.get("action", "")) else action
        if action not in _ACTIONS:
            raise WdwError(
                f"{place}the action is {cells['action']!r}, not confirm, nobody or not this person. "
                "What somebody is seen doing goes in a column called seen."
            )
        if not cells.get("filename") or not person.isdecimal():
            raise WdwError(f"{place}a row needs a file_name, and a person such as 0")
        flags = {flag: True for flag in [_ACTIONS[action]] if flag}
        texts = (cells.get(key, "") for key in ("name", "verb", "seen"))
        name, verb, seen = (None if is_no_value(text) else text for text in texts)
        if name and is_nobody(name):
            name, flags = None, flags | {"nobody": True}
        if flags or name or verb or seen:
            requests.append(
                Request(cells["filename"], int(person), name, verb=verb, place=place, action=seen, **flags)
            )
    if not requests:
        raise WdwError(f"{path} holds no corrections: fill in a name, verb or action column.")
    return requests


def annotations_of_files(workspace: Workspace, file_names: Sequence[str]) -> dict[str, list[Row]]:
    """The rows of each file name: as in the annotations, or without its folders, or a photo_id."""
    annotations, names = workspace.result.annotations, set(file_names)
    rows = annotations.rows("photo_id", [name for name in names if _PHOTO_ID.fullmatch(name)])
    if others := names - {row["photo_id"] for row in rows}:
        with reader(names=pa.table({"name": list(others)})) as database:
            photo_ids = column_of(database, _WITH_FILE_NAMES.format(parquet(annotations.files())))
        rows += annotations.rows("photo_id", {*photo_ids.to_pylist()} - names)
    exact, loose = defaultdict(list), defaultdict(list)
    for row in rows:
        exact[row["file_name"]].append(row)
        for key in (row["file_name"].rpartition("/")[2], row["photo_id"]):
            loose[key].append(row)
    return {name: exact[name] or loose[name] for name in file_names}


def changes_for(workspace: Workspace, requests: Sequence[Request]) -> list[Correction]:
    by_file = annotations_of_files(workspace, [request.file_name for request in requests])
    namesakes, changes = set(workspace.result.namesakes.distinct("name")), []
    for request in requests:
        try:
            row = _person_in(by_file[request.file_name], request)
            if request.not_this_person and not row["name"]:
                row = row | {"name": _forgotten_name(workspace, row)}
            changes += _changes(request, row, row["name"] in namesakes)
        except WdwError as error:
            raise WdwError(f"{request.place}{error}") from None
    return changes


def undoing(workspace: Workspace, correction_id: str) -> list[Correction]:
    """The corrections that undo the one with this id. "last" undoes all of the last command or click."""
    standing = in_force(log := history(workspace))
    if correction_id != "last" or not standing:
        return [Correction(Action.UNDO, undoes=correction_id)]
    last = batches_in_force(log)[standing[-1].correction_id][::-1]
    return [Correction(Action.UNDO, undoes=correction.correction_id) for correction in last]


def _forgotten_name(workspace: Workspace, row: Row) -> str | None:
    """Whose this face was taken to be, if it has been erased."""
    erased = Decisions.read(workspace).tombstones.faces.get(row["photo_id"], {})
    place = overlapping(box_of(row), list(erased))
    return None if place is None else list(erased.values())[place]


def _person_in(rows: list[Row], request: Request) -> Row:
    if not rows:
        raise WdwError(f"No photo with people is called {request.file_name!r}.")
    check_one_photo(request.file_name, rows)
    theirs = [row for row in rows if row["person"] == request.person]
    if not theirs:
        last = max(row["person"] for row in rows)
        raise WdwError(f"{request.file_name} has no person {request.person}; they are 0 to {last}.")
    return max(theirs, key=lambda row: (bool(row["name"]), row["confidence"]))


def _changes(request: Request, row: Row, has_namesake: bool) -> list[Correction]:
    said = sum((request.name is not None, request.nobody, request.confirm, request.not_this_person))
    if said > 1 or (not said and request.verb is None and request.action is None):
        raise WdwError(
            "Give one of a name, nobody, confirm and not this person; or a verb or an action; or both."
        )
    if request.not_this_person and not row["name"]:
        raise WdwError(f"Person {request.person} of {request.file_name} has no name to take away.")
    face, changes = (row["photo_id"], box_of(row)), []
    is_of_its_name = request.confirm or request.not_this_person
    name = row["name"] if is_of_its_name else request.name
    name_id = row["name_id"] if is_of_its_name and has_namesake else None
    if said:
        action = (
            Action.NOT_NAME if request.not_this_person else Action.NOBODY if name is None else Action.NAME
        )
        changes.append(Correction(action, *face, name=name and name.strip(), name_id=name_id))
    if request.verb is not None:
        changes.append(Correction(Action.VERB, *face, verb=request.verb.strip() or None))
    if request.action is not None:
        changes.append(Correction(Action.SEEN, *face, verb=request.action.strip() or None))
    return changes
