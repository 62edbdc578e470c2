"""Applies the corrections in force to a draft, and makes it the current result."""

import shutil
from dataclasses import asdict, replace
from typing import Any

import pyarrow.parquet as pq

from wdw_core.corrections.decisions import Decisions
from wdw_core.keys import key_of
from wdw_core.learning import result_ids
from wdw_core.learning.changes import Change, changes_between, tally
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.overlay import Overlay
from wdw_core.learning.stored_model import StoredModel
from wdw_core.text.verb_classes import verb_classes
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.links import link_file
from wdw_core.workspace.results import Result, Summary
from wdw_core.workspace.sql import reader
from wdw_core.workspace.switch import new_result, switch_to
from wdw_core.workspace.tables import RESULT_ROW_GROUP, is_among, write_table
from wdw_core.workspace.tallies import write_tallies


def publish(workspace: Workspace, draft: Result, learning: dict[str, Any]) -> Summary:
    """Writes the rows and counts that span all shards, then publishes the draft."""
    write_table(workspace.unread.read(), draft.skipped.path / f"unread-{draft.folder.name}.parquet")
    with reader(documents=workspace.documents, skipped=draft.skipped) as database:
        [(photos, listed, forbidden)] = database.sql(
            "SELECT count(DISTINCT photo_id), count(*), count(DISTINCT photo_id) FILTER (mining_forbidden)"
            " FROM documents"
        ).fetchall()
        skipped = database.sql(
            "SELECT reason, count(*) FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()
    summary = Summary(
        photos, listed, 0, 0, 0, 0, dict(skipped), asdict(workspace.settings), learning, forbidden
    )
    if workspace.settings.actions:
        summary = replace(
            summary, without_vectors=workspace.failures(workspace.vectors).dataset().count_rows()
        )
    inputs = result_ids.inputs_id(workspace, draft)
    learning = learning | {"model_id": result_ids.model_id(inputs, learning)}
    summary = replace(summary, inputs_id=inputs, learning=learning)
    shutil.rmtree(draft.documents.path, ignore_errors=True)  # This may be a retry.
    for part in workspace.documents.files():
        link_file(part, draft.documents.path / part.name)
    with workspace.publishing:
        published = _publish(workspace, draft, summary, is_run=True)
        workspace.save()
    return published


def republish(workspace: Workspace) -> Summary:
    """Publishes the current result again, under the corrections that are in force now."""
    with workspace.publishing:
        return _publish(workspace, workspace.result, workspace.result.summary, is_run=False)


def _publish(workspace: Workspace, source: Result, summary: Summary, is_run: bool) -> Summary:
    result, decisions = new_result(workspace, source), Decisions.read(workspace)
    _write_corrected(workspace, decisions, source, result)
    if is_run:
        summary = replace(summary, changes=_write_changes(workspace, decisions, result))
    elif source.changes.path.exists() and not workspace.erasure_mark.exists():
        link_file(source.changes.path, result.changes.path)
    else:
        summary = replace(summary, changes={})
    said = result_ids.corrections_id(workspace, decisions)
    summary = replace(summary, result_id=result_ids.result_id(summary.inputs_id, summary.learning, said))
    summary = write_tallies(result, summary)
    switch_to(workspace, result)
    return summary


def _write_changes(workspace: Workspace, decisions: Decisions, result: Result) -> dict[str, int]:
    before = workspace.result if workspace.has_result else None
    changes = changes_between(before, result, workspace.scratch / "spill")
    if workspace.erasure_mark.exists():  # The list must keep no record of what has been erased.
        names = changes["former_name"].unique().drop_null().to_pylist()
        is_erased = is_among("former_name", (name for name in names if decisions.tombstones.may_mean(name)))
        is_erased |= is_among("change", (Change.REMOVED_PHOTO, Change.GONE_PERSON))
        changes = changes.filter(~is_erased)
    write_table(changes, result.changes.path, RESULT_ROW_GROUP)
    return tally(changes)


def _write_corrected(workspace: Workspace, decisions: Decisions, source: Result, result: Result) -> None:
    """Writes the corrected tables. Each part is named by its corrections, so an unchanged one is reused."""
    names = CorrectedNames(decisions, StoredModel(result.model_folder))
    write_table(names.roster, result.roster.path)
    overlay = Overlay(decisions, names, verb_classes(workspace.verb_classes))
    everywhere = [change for change in (names.key, decisions.tombstones.count) if change]
    parts = [path.name for path in result.uncorrected.annotations.files()]
    starts = [part.partition("-")[0] for part in parts]
    for part, start, stop in zip(parts, starts, [*starts[1:], "g"], strict=True):
        here = [entries for photo, entries in decisions.by_photo.items() if start <= photo < stop]
        ids = [*everywhere, *(entry.correction_id for entries in here for entry in entries)]
        name = f"{part.removesuffix('.parquet')}-{key_of(ids)[:12]}.parquet"
        targets = [table.path / name for table in (result.annotations, result.pairs)]
        origin, origin_name = (source, name) if ids else (result.uncorrected, part)
        ready = [table.path / origin_name for table in (origin.annotations, origin.pairs)]
        if ready[0].exists():
            for file, target in zip(ready, targets, strict=True):
                link_file(file, target)
        else:
            corrected = overlay.apply(*(pq.read_table(table.path / part) for table in result.model_rows))
            for table, target in zip(corrected, targets, strict=True):
                write_table(table, target, RESULT_ROW_GROUP)
