"""Erases forgotten people from snapshots and audits, which no learning rewrites."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import pyarrow.compute as pc

from wdw_core.corrections.forgetting.subject import is_full_name
from wdw_core.corrections.tombstones import Tombstones, blanked
from wdw_core.ingest.stages import personal_tables
from wdw_core.text.spellings import fold, mention_key
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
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
_ERASED_TEXT = "(forgotten)"

_Rewrite = Callable[[StoredTable, pc.Expression, Callable[[Row], Row]], None]


def erase_from_audits(workspace: Workspace, tombstones: Tombstones) -> None:
    """Also from their filters: a sample of those pictured with somebody says where that person is."""
    samples = workspace.audit_samples
    ids = _their_ids(samples, tombstones)
    samples.rewrite(
        is_among("name_id", ids) | is_among("photo_id", tombstones.faces),
        lambda row: None if row["name_id"] in ids or _is_erased(row, tombstones) else row,
    )
    cleaned = {typed: _cleaned_filter(typed, tombstones) for typed in samples.distinct("filter")}
    stale = [typed for typed in cleaned if cleaned[typed] != typed]
    samples.rewrite(is_among("filter", stale), lambda row: row | {"filter": cleaned[row["filter"]]})


def erase_from_snapshots(workspace: Workspace, tombstones: Tombstones) -> None:
    """Each step can be repeated, so one that is cut short is finished by the next learning."""
    for kept in snapshots_of(workspace):
        if kept.snapshot and kept.snapshot.tombstones != tombstones.count:
            rewrite = _rewriting(kept)
            _erase_descriptors(kept, workspace, tombstones, rewrite)
            _erase_names(kept.result, tombstones, rewrite)
            kept.mark_as(replace(kept.snapshot, tombstones=tombstones.count))


def _rewriting(kept: Workspace) -> _Rewrite:
    """Rewrites the snapshot's tables. Before the first row changes, its record says that it has changed."""

    @cache
    def mark() -> None:
        assert kept.snapshot
        kept.mark_as(replace(kept.snapshot, forgotten=f"{datetime.now(UTC):%Y-%m-%d}"))

    def rewrite(table: StoredTable, is_affected: pc.Expression, changed: Callable[[Row], Row]) -> None:
        def marking(row: Row) -> Row:
            if (new := changed(row)) != row:
                mark()
            return new

        table.rewrite(is_affected, marking)

    return rewrite


def _erase_descriptors(
    kept: Workspace, workspace: Workspace, tombstones: Tombstones, rewrite: _Rewrite
) -> None:
    in_use = pc.unique(workspace.documents.read(columns=["photo_id"])["photo_id"])
    for table in personal_tables(kept):
        rewrite(table, is_among("photo_id", tombstones.faces), tombstones.without_forgotten)
        # `forget` could not look for the person in the photos that the workspace has let go of. The
        # tombstones that a later caption adds come without the mark, and are about its own photo alone.
        if workspace.erasure_mark.exists():
            rewrite(table, ~pc.field("photo_id").isin(in_use), _without_descriptors)


def _erase_names(result: Result, tombstones: Tombstones, rewrite: _Rewrite) -> None:
    faces, pairs = result.annotations, result.pairs
    ids = _their_ids(faces, tombstones) | _spelt_as_them(pairs, tombstones)
    # A merge or a roster of that time may have given them a name that the tombstones do not know.
    mentions = set(filter(is_full_name, _forgotten_texts(pairs, "mention", tombstones)))
    near = faces.rows("photo_id", tombstones.faces)
    erased = {(row["photo_id"], row["person"]) for row in near if _is_erased(row, tombstones)}

    def goes(row: Row) -> bool:
        is_named = row["name_id"] in ids or row["mention"] in mentions
        is_covered = tombstones.covers(row["photo_id"], row["mention"])
        return is_named or is_covered or (row["photo_id"], row["person"]) in erased

    # The faces go last, since their names tell what else must go.
    names = {row["name"] for table in (faces, pairs) for row in table.rows("name_id", ids, ["name"])}
    doubts = [text for text in faces.distinct("doubt") if any(name in text for name in names)]
    rewrite(faces, is_among("doubt", doubts), lambda row: row | {"doubt": None})
    is_near = is_among("name_id", ids) | is_among("mention", mentions)
    is_near |= is_among("photo_id", tombstones.photo_ids)
    rewrite(pairs, is_near, lambda row: row | _ERASED_PAIR if row["name"] and goes(row) else row)
    if result.roster.path.exists():
        result.roster.delete(is_among("name_id", ids))
    rewrite(faces, is_near, lambda row: row | _ERASED_FACE if goes(row) else row)
    write_tallies(result, result.summary)


def _their_ids(faces: StoredTable, tombstones: Tombstones) -> set[str]:
    """Those who have a forgotten spelling, or a variant of one on an erased face."""
    named = (row for row in faces.rows("photo_id", tombstones.faces) if row["name"])
    erased = (row for row in named if _is_erased(row, tombstones) and tombstones.may_mean(row["name"]))
    return {row["name_id"] for row in erased} | _spelt_as_them(faces, tombstones)


def _spelt_as_them(table: StoredTable, tombstones: Tombstones) -> set[str]:
    names = _forgotten_texts(table, "name", tombstones)
    return {row["name_id"] for row in table.rows("name", names, ["name_id"])}


def _forgotten_texts(table: StoredTable, column: str, tombstones: Tombstones) -> list[str]:
    return [text for text in table.distinct(column) if mention_key(text) in tombstones.spellings]


def _is_erased(face: Row, tombstones: Tombstones) -> bool:
    return bool(tombstones.erased(face["photo_id"], [box_of(face)]))


def _cleaned_filter(typed: str, tombstones: Tombstones) -> str:
    def cleaned(text: str) -> str:
        return _ERASED_TEXT if any(map(tombstones.may_mean, fold(text).split())) else text

    return json.dumps({field: list(map(cleaned, texts)) for field, texts in json.loads(typed).items()})


def _without_descriptors(photo: Row) -> Row:
    return blanked(photo) | {"persons": list(map(blanked, photo["persons"]))}
