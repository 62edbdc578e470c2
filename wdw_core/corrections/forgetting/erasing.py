"""Deletes what is stored of forgotten people, and of photos that are no longer in the workspace."""

import shutil
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.forgetting.kept_results import erase_from_audits, erase_from_snapshots
from wdw_core.corrections.log import Action
from wdw_core.corrections.tombstones import Tombstones
from wdw_core.errors import UnusableError
from wdw_core.ingest.networks import vision_for
from wdw_core.ingest.photos import StoredPhotos
from wdw_core.ingest.stages import personal_tables
from wdw_core.keys import key_of
from wdw_core.text.spellings import mention_key
from wdw_core.workspace.columns import without
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.progress import Progress
from wdw_core.workspace.rows import Row, photo_row
from wdw_core.workspace.tables import Parts, is_among, write_table


def erase(workspace: Workspace) -> None:
    """Makes the stored tables agree with the tombstones and documents. Every learning begins with this."""
    if workspace.erasure_mark.exists():
        shutil.rmtree(workspace.progress, ignore_errors=True)
        _erase_unused_photos(workspace)
        _erase_unused_readings(workspace)
    with workspace.publishing:
        if not (tombstones := Decisions.read(workspace).tombstones).count:
            return
        _erase_corrections(workspace, tombstones)
        erase_from_audits(workspace, tombstones)
    erase_from_snapshots(workspace, tombstones)
    tables = personal_tables(workspace)
    progress = Progress(workspace, "erasing", tables, key_of(sorted(tombstones.photo_keys().items())))
    for table in tables:
        is_erased = is_among("photo_id", tombstones.faces)
        table.rewrite(is_erased, tombstones.without_forgotten, progress.new_parts(table))
    if tombstones.restored:
        is_restored = is_among("photo_id", tombstones.restored)
        workspace.photos.rewrite(is_restored, partial(_restored, workspace, tombstones))
        # The next run computes these vectors again.
        workspace.vectors.rewrite(is_restored, lambda row: None if tombstones.lacks_restored(row) else row)
    progress.mark_done()


def _erase_unused_photos(workspace: Workspace) -> None:
    in_use, bags = workspace.documents.read(columns=["photo_id"])["photo_id"], workspace.bags
    words = [
        Parts(folder, pq.read_schema(part))
        for folder in bags.glob("workspace/words-*")
        if not folder.name.endswith("-failures") and (part := next(folder.glob("*.parquet"), None))
    ]
    for table in (*personal_tables(workspace), workspace.files, *words):
        _keep_only(table, "photo_id", in_use)
    is_unused = ~is_among("photo_id", in_use)
    workspace.audit_samples.delete(is_unused)
    if (topics := workspace.topics).exists():
        write_table(pq.read_table(topics).filter(~is_unused), topics)
    # Contact sheets go whole: anyone may be in their background.
    shutil.rmtree(bags / "pictures", ignore_errors=True)


def _erase_unused_readings(workspace: Workspace) -> None:
    in_use = workspace.documents.read(columns=["reading_id"])["reading_id"]
    for table in workspace.readings_by_version().values():
        _keep_only(table, "reading_id", in_use)


def _keep_only(table: Parts, column: str, in_use: pa.ChunkedArray) -> None:
    # Arrow would hash all the values in use again for each part.
    unused = without(table.read(columns=[column]), column, in_use)
    table.delete(is_among(column, unused[column]))


def _erase_corrections(workspace: Workspace, tombstones: Tombstones) -> None:
    """Deletes those that give a forgotten name, or say what a forgotten face does, with their undos."""

    def is_theirs(correction: Row) -> bool:
        if correction["action"] in (Action.NAME, Action.MERGE, Action.SPLIT):
            names = filter(None, (correction["name"], correction["into"]))
            if any(mention_key(name) in tombstones.spellings for name in names):
                return True
        return bool(correction["box"] and tombstones.erased(correction["photo_id"], [correction["box"]]))

    rows = workspace.corrections.read().to_pylist()
    if not (ids := [row["correction_id"] for row in rows if is_theirs(row)]):
        return
    # Undos go last, so that no undone correction is in force for a moment.
    for column in ("correction_id", "undoes"):
        workspace.corrections.delete(is_among(column, ids))


def _restored(workspace: Workspace, tombstones: Tombstones, photo: Row) -> Row:
    """Looks at the photo again if a correction has brought back one of its faces."""
    if tombstones.lacks_restored(photo):
        with suppress(UnusableError):  # The face keeps its corrected name, though the photo has gone.
            data = StoredPhotos(workspace).read_as_listed(photo["photo_id"])
            return tombstones.without_forgotten(photo | photo_row(vision_for(workspace.settings).look(data)))
    return photo
