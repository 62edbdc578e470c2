"""Applies the corrections in force to a draft, and makes it the current result."""

import shutil
from dataclasses import asdict, replace
from typing import Any

import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.tombstones import Tombstones
from wdw_core.learning import result_ids
from wdw_core.learning.changes import Change, batches_of_changes, tally
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.corrected_parts import write_corrected
from wdw_core.learning.overlay import Overlay
from wdw_core.learning.stored_model import StoredModel
from wdw_core.text.verb_classes import verb_classes
from wdw_core.workspace.difference import Difference, distinct_gain, gain
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.links import link_file
from wdw_core.workspace.results import Result, Summary
from wdw_core.workspace.sql import connect, reader
from wdw_core.workspace.switch import new_result, switch_to
from wdw_core.workspace.tables import is_among, write_table
from wdw_core.workspace.tallies import write_tallies


def publish(workspace: Workspace, draft: Result, learning: dict[str, Any]) -> Summary:
    """Writes the rows and counts that span all shards, then publishes the draft."""
    write_table(workspace.unread.read(), draft.skipped.path / f"unread-{draft.folder.name}.parquet")
    with reader(skipped=draft.skipped) as database:
        skipped = database.sql(
            "SELECT reason, count(*) FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()
    summary = Summary(0, 0, 0, 0, 0, 0, dict(skipped), asdict(workspace.settings), learning)
    if workspace.settings.actions:
        summary = replace(
            summary, without_vectors=workspace.failures(workspace.vectors).dataset().count_rows()
        )
    shutil.rmtree(draft.documents.path, ignore_errors=True)  # This may be a retry.
    for part in workspace.documents.files():
        link_file(part, draft.documents.path / part.name)
    with workspace.publishing:
        summary = _with_documents(workspace, draft, summary)
        inputs = result_ids.inputs_id(workspace, draft, summary.documents_digest)
        learning = learning | {"model_id": result_ids.model_id(inputs, learning)}
        summary = replace(summary, inputs_id=inputs, learning=learning)
        published = _publish(workspace, draft, summary, is_run=True)
        workspace.save()
    return published


def republish(workspace: Workspace) -> Summary:
    """Publishes the current result again, under the corrections that are in force now."""
    with workspace.publishing:
        return _publish(workspace, workspace.result, workspace.result.summary, is_run=False)


def _earlier(workspace: Workspace) -> Result | None:
    """The current result, if it has the records from which the next one can start."""
    return workspace.result if workspace.has_result and workspace.result.summary.documents_digest else None


def _with_documents(workspace: Workspace, draft: Result, summary: Summary) -> Summary:
    earlier = _earlier(workspace)
    difference = Difference.for_counting(earlier.documents if earlier else None, draft.documents)
    base = earlier.summary if earlier and difference.kept else summary
    with connect(workspace.scratch / "spill") as database:
        difference.register(database)
        forbidden = distinct_gain(database, "photo_id", "mining_forbidden")
        return replace(
            summary,
            documents=base.documents + gain(database, "count(*) AS rows")["rows"],
            photos=base.photos + distinct_gain(database, "photo_id"),
            mining_forbidden=base.mining_forbidden + forbidden,
            documents_digest=result_ids.documents_digest(database, base.documents_digest),
        )


def _publish(workspace: Workspace, source: Result, summary: Summary, is_run: bool) -> Summary:
    result, decisions, earlier = new_result(workspace, source), Decisions.read(workspace), _earlier(workspace)
    names = CorrectedNames(decisions, StoredModel(result.model_folder))
    write_table(names.roster, result.roster.path)
    write_corrected(Overlay(decisions, names, verb_classes(workspace.verb_classes)), result, earlier)
    if is_run:
        summary = replace(summary, changes=_write_changes(workspace, decisions, result))
    elif source.changes.path.exists() and not workspace.erasure_mark.exists():
        link_file(source.changes.path, result.changes.path)
    else:
        summary = replace(summary, changes={})
    said = result_ids.corrections_id(workspace, decisions)
    summary = replace(summary, result_id=result_ids.result_id(summary.inputs_id, summary.learning, said))
    summary = write_tallies(result, summary, earlier, workspace.scratch / "spill")
    switch_to(workspace, result)
    return summary


def _write_changes(workspace: Workspace, decisions: Decisions, result: Result) -> dict[str, int]:
    before = workspace.result if workspace.has_result else None
    batches = batches_of_changes(before, result, workspace.scratch / "spill")
    if workspace.erasure_mark.exists():
        batches = (_without_the_erased(batch, decisions.tombstones) for batch in batches)
    result.changes.write(batches)
    return tally(result.changes.read(columns=["change"]))


def _without_the_erased(changes: pa.RecordBatch, tombstones: Tombstones) -> pa.RecordBatch:
    is_erased = is_among("former_name", tombstones.meant_among(changes["former_name"]))
    return changes.filter(~(is_erased | is_among("change", (Change.REMOVED_PHOTO, Change.GONE_PERSON))))
