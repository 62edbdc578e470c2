"""Erases forgotten people from snapshots and audits, which no learning rewrites."""

from dataclasses import replace
from datetime import UTC, datetime

import pyarrow.compute as pc

from wdw_core.corrections.tombstones import Tombstones
from wdw_core.ingest.stages import personal_fields, personal_tables
from wdw_core.text.spellings import mention_key
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.snapshots import snapshots_of
from wdw_core.workspace.tables import StoredTable, is_among
from wdw_core.workspace.tallies import write_tallies

_OF_A_FACE = ("mention", "name", "name_id", "verb", "verb_class", "face_group", "outside_id", "doubt")
_ERASED_FACE = dict.fromkeys((*_OF_A_FACE, "action", "action_confidence")) | {
    "confidence": 1.0,
    "labelled_by": "model",
}
_ERASED_PAIR = dict.fromkeys(("name", "name_id", "person", "runners_up"))


def erase_from_audits(workspace: Workspace, tombstones: Tombstones) -> None:
    samples = workspace.audit_samples
    ids = _their_ids(samples, tombstones)
    samples.rewrite(
        is_among("name_id", ids) | is_among("photo_id", tombstones.faces),
        lambda row: None if row["name_id"] in ids or _is_erased(row, tombstones) else row,
    )


def erase_from_snapshots(workspace: Workspace, tombstones: Tombstones) -> None:
    for kept in snapshots_of(workspace):
        if kept.snapshot and kept.snapshot.tombstones != tombstones.count:
            _erase(kept, workspace, tombstones)
            kept.mark_as(replace(kept.snapshot, tombstones=tombstones.count))


def _erase(kept: Workspace, workspace: Workspace, tombstones: Tombstones) -> None:
    """Each step can be repeated, so one that is cut short is finished by the next learning."""
    result = kept.result
    ids = _their_ids(result.annotations, tombstones) | _spelt_as_them(result.pairs, tombstones)
    faces = result.annotations.rows("photo_id", tombstones.faces)
    erased = {(row["photo_id"], row["person"]) for row in faces if _is_erased(row, tombstones)}
    is_theirs = is_among("name_id", ids) | is_among("photo_id", tombstones.photo_ids)
    names = {
        row["name"] for table in (result.annotations, result.pairs) for row in table.rows("name_id", ids)
    }
    doubts = {text for text in result.annotations.distinct("doubt") if any(name in text for name in names)}

    def goes(row: Row) -> bool:
        is_covered = tombstones.covers(row["photo_id"], row["mention"])
        return is_covered or row["name_id"] in ids or (row["photo_id"], row["person"]) in erased

    def face(row: Row) -> Row:
        return row | (_ERASED_FACE if goes(row) else {"doubt": None} if row["doubt"] in doubts else {})

    # Nobody could look for the person in the photos that the workspace has let go of since.
    in_use = pc.unique(workspace.documents.read(columns=["photo_id"])["photo_id"])
    is_gone = ~pc.field("photo_id").isin(in_use)
    if kept.snapshot and (ids or erased or kept.photos.keys().count_rows(filter=is_gone)):
        kept.mark_as(replace(kept.snapshot, forgotten=f"{datetime.now(UTC):%Y-%m-%d}"))
    for table in personal_tables(kept):
        table.rewrite(is_among("photo_id", tombstones.faces), tombstones.without_forgotten)
        table.rewrite(is_gone, _without_descriptors)
    if result.roster.path.exists():
        result.roster.delete(is_among("name_id", ids))
    result.pairs.rewrite(is_theirs, lambda row: row | _ERASED_PAIR if goes(row) else row)
    result.annotations.rewrite(is_theirs | is_among("doubt", doubts), face)
    write_tallies(result, result.summary)


def _their_ids(faces: StoredTable, tombstones: Tombstones) -> set[str]:
    """Those who have a forgotten spelling, or a variant of one on an erased face."""
    named = (row for row in faces.rows("photo_id", tombstones.faces) if row["name"])
    erased = (row for row in named if _is_erased(row, tombstones) and tombstones.may_mean(row["name"]))
    return {row["name_id"] for row in erased} | _spelt_as_them(faces, tombstones)


def _spelt_as_them(table: StoredTable, tombstones: Tombstones) -> set[str]:
    names = [name for name in table.distinct("name") if mention_key(name) in tombstones.spellings]
    return {row["name_id"] for row in table.rows("name", names, ["name_id"])}


def _is_erased(face: Row, tombstones: Tombstones) -> bool:
    return bool(tombstones.erased(face["photo_id"], [box_of(face)]))


def _without_descriptors(photo: Row) -> Row:
    def blanked(row: Row) -> Row:
        return row | dict.fromkeys(personal_fields() & row.keys())

    return blanked(photo) | {"persons": list(map(blanked, photo["persons"]))}
