"""People's word over the model's, shown at once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold, may_be_one, mention_key
from wdw_core.errors import WdwError
from wdw_core.store.corrections import Action, Change, Correction, check_texts, record
from wdw_core.store.models import StoredModel
from wdw_core.store.parts import dataset
from wdw_core.store.publishing import republish
from wdw_core.store.results import TABLES, current_result
from wdw_core.store.rows import Row, box_of, names_beside, overlapping
from wdw_core.store.same_picture import pictures_of
from wdw_core.store.tombstones import Tombstones
from wdw_core.store.typed_words import TypedWords, is_nobody
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace


def correct(workspace: Workspace, changes: Sequence[Change], author: str) -> list[Correction]:
    """Stores all the changes or none, then publishes. A run in progress picks them up when it publishes."""
    with workspace.publishing:
        typed, changes = changes, settled(workspace, changes)
        forgotten = Rulings.read(workspace).tombstones
        for change in (*typed, *changes):
            _check_not_forgotten(change, forgotten)
        corrections = record(workspace, changes, author)
        republish(workspace)
    return corrections


def _check_not_forgotten(change: Change, forgotten: Tombstones) -> None:
    for name in filter(None, (change.name, change.into)):
        if change.action != Action.NOT_NAME and mention_key(name) in forgotten.spellings:
            raise WdwError(f"{name} has been forgotten, and cannot be named again.")
    if (
        change.box
        and forgotten.erased(str(change.photo_id), [change.box])
        and not forgotten.is_lifted_by(change)
    ):
        raise WdwError(
            "This face has been forgotten. If it is somebody else's, give it their name, or say "
            "`wdw correct --not-this-person`."
        )


def settled(workspace: Workspace, changes: Sequence[Change]) -> list[Change]:
    """Settles now, with the result that the user saw, what each typed name and verb means."""
    result, typed = current_result(workspace), TypedWords(workspace)
    photos = pa.array({change.photo_id for change in changes if change.box}, pa.string())
    people: dict[str | None, list[Row]] = {}
    pairs: dict[str | None, list[Row]] = {}
    for table, by_photo in (("annotations", people), ("pairs", pairs)):
        found = dataset(result / f"{table}.parquet", TABLES[table]).to_table(
            filter=pc.field("photo_id").isin(photos)
        )
        for row in found.to_pylist():
            by_photo.setdefault(row["photo_id"], []).append(row)
    usual = StoredModel(result).usual_names({pair["mention"] for rows in pairs.values() for pair in rows})
    pictures, done = pictures_of(workspace, photos.to_pylist()), []
    for change in changes:
        check_texts(change)
        rows, listed = people.get(change.photo_id, []), pairs.get(change.photo_id, [])
        change = _respelt(change, typed, [row["name"] for row in (*rows, *listed) if row["name"]])
        if change.name and change.box:
            face = overlapping(change.box, [box_of(row) for row in rows])
            person = None if face is None else rows[face]["person"]
            captions = (list(caption) for _, caption in groupby(listed, itemgetter("document_id")))
            mentions = {_mention(change.name, person, caption, usual) for caption in captions}
            change = replace(
                change,
                mentions=tuple(sorted(filter(None, mentions))),
                companions=tuple(names_beside(change.box, rows)),
            )
        done.append(replace(change, picture=pictures.get(change.photo_id or "")))
    return done


def _respelt(change: Change, typed: TypedWords, in_photo: list[str]) -> Change:
    name = change.name and change.name.strip()
    if change.action == Action.VERB:
        return replace(change, verb=typed.verb(change.verb or ""))
    if not name:
        return change
    if change.action == Action.NAME and is_nobody(name):
        return replace(change, action=Action.NOBODY, name=None)
    if change.into:
        name, into = typed.merge(name, change.into.strip())
        return replace(change, name=name, into=into)
    return replace(change, name=typed.name(name, in_photo))


def _mention(name: str, person: int | None, pairs: list[Row], usual: dict[str, str]) -> str | None:
    """Naming Laura Bush must not take "Bush" away from the face beside her."""
    spelt = [
        pair
        for pair in pairs
        if fold(name) in map(fold, (pair["mention"], pair["name"] or "", usual[pair["mention"]]))
    ]
    akin = [pair for pair in pairs if pair["person"] in (None, person) and may_be_one(name, pair["mention"])]
    if spelt:
        return max(spelt, key=lambda pair: pair["person"] == person)["mention"]
    return akin[0]["mention"] if len({pair["mention"] for pair in akin}) == 1 else None
