"""Stores corrections, and publishes the result with them at once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction, check_texts, record
from wdw_core.corrections.tombstones import Tombstones
from wdw_core.errors import WdwError
from wdw_core.learning.publishing import republish
from wdw_core.learning.stored_model import StoredModel
from wdw_core.store.review.typed_words import TypedWords
from wdw_core.text.spellings import fold, may_be_one, mention_key
from wdw_core.text.typed import is_nobody
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import pictures_of
from wdw_core.workspace.results import Result
from wdw_core.workspace.rows import Row, box_of, names_beside, overlapping
from wdw_core.workspace.tables import is_among


def correct(
    workspace: Workspace, changes: Sequence[Correction], author: str, words: TypedWords | None = None
) -> list[Correction]:
    """Stores all the changes or none, then publishes. A run in progress picks them up when it publishes."""
    workspace.check_is_writable()
    with workspace.publishing:
        typed, changes = changes, settled(workspace, changes, words)
        if workspace.tombstones.files():
            forgotten = Decisions.read(workspace).tombstones
            for change in (*typed, *changes):
                _check_not_forgotten(change, forgotten)
        corrections = record(workspace, changes, author)
        republish(workspace)
    return corrections


def _check_not_forgotten(change: Correction, forgotten: Tombstones) -> None:
    for name in filter(None, (change.name, change.into)):
        if change.action != Action.NOT_NAME and mention_key(name) in forgotten.spellings:
            raise WdwError(f"{name} has been forgotten, and cannot be named again.")
    is_erased = change.box and forgotten.erased(str(change.photo_id), [change.box])
    if is_erased and not forgotten.is_lifted_by(change):
        raise WdwError(
            "This face has been forgotten. If it is somebody else's, give it their name, or say "
            "`wdw correct --not-this-person`."
        )


def settled(
    workspace: Workspace, changes: Sequence[Correction], words: TypedWords | None = None
) -> list[Correction]:
    """Works out what each typed name and verb means in the result that the reviewer saw.

    A caller who holds the lock may pass the same `words` again, which then need no second search.
    """
    result, typed = workspace.result, words or TypedWords(workspace)
    model = StoredModel(result.model_folder)
    photos = {change.photo_id for change in changes if change.photo_id}
    people, pairs = result.annotations.by_photo(photos), result.pairs.by_photo(photos)
    named = {change.photo_id for change in changes if change.photo_id and change.name}
    keys = {mention_key(pair["mention"]) for photo_id in named for pair in pairs[photo_id]}
    usual = {key: row["name"] for key, row in model.mentions(keys).items()} if keys else {}
    pictures, done = pictures_of(workspace, photos), []
    for change in changes:
        check_texts(change)
        rows, listed = people[change.photo_id or ""], pairs[change.photo_id or ""]
        change = _respelt(change, typed, [*rows, *listed])
        if change.action == Action.MERGE:
            others = (str(change.into),) if _are_pictured_together(change, result) else ()
            change = replace(change, namesake_ids=_namesake_ids(change, model), companions=others)
        if change.name and change.box:
            face = overlapping(change.box, [box_of(row) for row in rows])
            person = None if face is None else rows[face]["person"]
            captions = (list(caption) for _, caption in groupby(listed, itemgetter("document_id")))
            mentions = {_mention(change.name, person, caption, usual) for caption in captions}
            beside = tuple(names_beside(change.box, rows))
            change = replace(change, mentions=tuple(sorted(filter(None, mentions))), companions=beside)
        done.append(replace(change, picture=pictures.get(change.photo_id or "")))
    return done


def _respelt(change: Correction, typed: TypedWords, in_photo: list[Row]) -> Correction:
    name = change.name and change.name.strip()
    if change.action in (Action.VERB, Action.SEEN):
        return replace(change, verb=typed.verb(change.verb or ""))
    if not name or change.name_id:
        return change
    if change.action == Action.NAME and is_nobody(name):
        return replace(change, action=Action.NOBODY, name=None)
    if change.into:
        person, into, into_id = typed.merge(name, change.into.strip())
        return replace(change, name=person.name, name_id=person.name_id, into=into, into_id=into_id)
    name, name_id = typed.person(name, in_photo)
    return replace(change, name=name, name_id=name_id)


def _namesake_ids(merge: Correction, model: StoredModel) -> tuple[str, ...]:
    """The others who have the spelling of one of the two people."""
    sides = ((merge.name, merge.name_id), (merge.into, merge.into_id))
    bearers = model.namesakes_of({mention_key(name) for name, name_id in sides if name and name_id})
    return tuple(sorted({name_id for _, (_, name_id) in bearers} - {merge.name_id, merge.into_id}))


def _are_pictured_together(merge: Correction, result: Result) -> bool:
    """Whether one caption names both people, and each has a face in its photo."""
    ids = [name_id for name_id in (merge.name_id, merge.into_id) if name_id]
    theirs = is_among("name_id", ids) & pc.field("mention").is_valid()
    rows = result.annotations.dataset().to_table(["document_id", "name_id"], filter=theirs)
    people = rows.group_by("document_id").aggregate([("name_id", "count_distinct")])
    return 2 in people["name_id_count_distinct"].to_pylist()


def _mention(name: str, person: int | None, pairs: list[Row], usual: dict[int, str]) -> str | None:
    """The caption's mention of the name. Naming Laura Bush must not take "Bush" from the face beside her."""
    spelt = [
        pair
        for pair in pairs
        if fold(name)
        in map(fold, (pair["mention"], pair["name"] or "", usual.get(mention_key(pair["mention"]), "")))
    ]
    variants = [
        pair for pair in pairs if pair["person"] in (None, person) and may_be_one(name, pair["mention"])
    ]
    if spelt:
        return max(spelt, key=lambda pair: pair["person"] == person)["mention"]
    return variants[0]["mention"] if len({pair["mention"] for pair in variants}) == 1 else None
